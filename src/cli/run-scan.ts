import { UserError } from "../model/user-error.ts";
import type { Arguments, ExitCode } from "./command.ts";
import type { scanOptions } from "./commands/scan.ts";

export function runScan(_args: Arguments<typeof scanOptions>): Promise<ExitCode> {
  throw new UserError("no MCP server found");
}
