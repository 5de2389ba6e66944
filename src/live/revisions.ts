import type { Server } from "../model/server.ts";
import { UserError } from "../model/user-error.ts";
import { checkServer, startupFaultOf } from "./check-server.ts";
import { targetOf } from "./launch/launch.ts";
import { Mask } from "./mask.ts";
import { DEFAULT_TIMEOUT_MS } from "./wire/limits.ts";

export interface RevisionOptions {
  readonly env?: Readonly<Record<string, string>>;
  readonly timeoutMs?: number;
}

/**
 * Starts a scanned server once for each era, and gives the revisions that it takes up, oldest first. No tool is called.
 * Throws a `UserError` that says why when it takes up none.
 */
export async function negotiatedRevisions(server: Server, options: RevisionOptions = {}): Promise<string[]> {
  const { env = {}, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  const target = targetOf(server, env);
  const plan = () => ({ calls: [], skipped: new Map<string, string>() });
  const check = await checkServer(target, { timeoutMs, plan, callUnknown: false });
  const fault = startupFaultOf(check);
  if (!fault) return check.sessions.map(({ revision }) => revision);
  const thrown = /^\w*(Error|Exception)\b.*/m.exec(fault.stderr ?? "")?.[0];
  throw new UserError(Mask.of([target]).text(thrown ? `${fault.message} (${thrown})` : fault.message));
}
