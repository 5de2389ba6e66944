import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { UserError } from "../../model/user-error.ts";

const CAUSES: Readonly<Record<string, string>> = { ENOENT: "command not found", EACCES: "permission denied" };

/** Waits for an event of a child, and throws a `UserError` when the system cannot run its command. */
export async function childEvent(child: ChildProcess, event: "spawn" | "exit", command: string): Promise<unknown[]> {
  try {
    return await once(child, event);
  } catch (error) {
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new UserError(`cannot start ${command}: ${CAUSES[code] ?? message}`);
  }
}
