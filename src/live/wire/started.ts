import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { UserError } from "../../model/user-error.ts";

const CAUSES: Readonly<Record<string, string>> = { ENOENT: "command not found", EACCES: "permission denied" };

/** Waits until the system has run the command, and throws a `UserError` when it cannot. */
export async function started(child: ChildProcess, command: string): Promise<void> {
  try {
    await once(child, "spawn");
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new UserError(`cannot start ${command}: ${CAUSES[code] ?? message}`);
  }
}
