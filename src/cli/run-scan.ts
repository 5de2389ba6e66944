import { loadProject } from "../project/load.ts";
import { exitCodeOf } from "../report/exit-code.ts";
import { loadRenderer } from "../report/formats.ts";
import { toReport } from "../report/to-report.ts";
import { scanProject } from "../scan/scan.ts";
import type { Arguments, ExitCode } from "./command.ts";
import type { scanOptions } from "./commands/scan.ts";
import { usesColour, warn, writeResult } from "./output.ts";

export async function runScan({ values, positionals, trailing }: Arguments<typeof scanOptions>): Promise<ExitCode> {
  const cwd = process.cwd();
  const render = await loadRenderer(values.format);
  const paths = [...positionals, ...trailing];
  const scan = await scanProject(loadProject(paths, cwd), { strict: values.strict, rules: values.rule });
  const report = toReport(scan, cwd);

  const context = { cwd, sources: scan.project.sources, colour: usesColour(values.output) };
  await writeResult(await render(report, context), values.output);
  if (scan.servers.length === 0) warn(`no MCP server found in ${paths.join(", ") || "this folder"}`);
  return exitCodeOf(report);
}
