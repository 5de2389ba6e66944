import { InitializeResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { isRecord } from "../../project/json.ts";
import type { Exchange, WireFault } from "../observation.ts";
import type { Connection } from "../wire/connection.ts";
import { textOf, valueAt } from "../wire/json.ts";
import { isModern, LEGACY_REVISIONS } from "../wire/protocol.ts";
import { officialFaults } from "./official.ts";

const SLOW_START_MS = 10_000;
const NO_CONNECTION = "Clients fail to connect, so none of its tools can be used.";

/** Judges the greeting of a session that was established. */
export function greetingFaults({ greeting, session, startMs }: Connection, timeoutMs: number): WireFault[] {
  const result = greeting.reply?.result;
  const faults = isModern(session.revision)
    ? cacheableFaults(greeting, ["capabilities"])
    : officialFaults(InitializeResultSchema, result, "The `initialize` result", NO_CONNECTION);
  if (greeting.method === "initialize" && ![...LEGACY_REVISIONS, "2024-10-07"].includes(session.revision)) {
    const message = `The server answers \`initialize\` with the revision ${session.revision}, which clients do not know`;
    faults.push({ rule: "startup-failure", message, effect: NO_CONNECTION, help: "Answer with a published revision." });
  }
  if (startMs > Math.min(SLOW_START_MS, timeoutMs / 2)) {
    faults.push({
      rule: "startup-failure",
      severity: "warning",
      message: `The server takes ${(startMs / 1000).toFixed(1)} s to answer the handshake`,
      effect: "A client with a short start-up limit gives up on it.",
      help: "Connect the transport first, and do slow work on the first call that needs it.",
    });
  }
  return faults.map((fault) => ({ ...fault, exchange: greeting }));
}

/** The fields that 2026-07-28 demands of `server/discover` and of lists. */
export function cacheableFaults({ method, reply }: Exchange, others: readonly string[] = []): WireFault[] {
  const missing = ["resultType", "ttlMs", "cacheScope", ...others].filter(
    (key) => valueAt(reply, "result", key) == null,
  );
  if (missing.length === 0) return [];
  const message = `The \`${method}\` result lacks ${missing.map((key) => `\`${key}\``).join(", ")}`;
  return [{ rule: "invalid-frame", message, effect: "Clients on 2026-07-28 may refuse it." }];
}

/** Why no session came about. */
export function startupFault({ greeting, stderr, url }: Connection): WireFault {
  const cause = whyUnusable(greeting);
  const lacksCapability = /does not support tools/.test(stderr ?? "");
  // Inside a factory of SDK 2 the same exception leaves the process up, and hides behind this message.
  const mayLackCapability = lacksCapability || cause.includes("Internal server error");
  const waited = greeting.failure?.kind === "timeout" && url;
  return {
    rule: "startup-failure",
    akin: mayLackCapability ? ["missing-capability"] : ["stdout-rebound"].filter(() => stderr?.includes('"jsonrpc"')),
    message: `The handshake failed: the server ${cause}`,
    effect: NO_CONNECTION,
    help: waited ? "Flush the headers and each event at once, and turn off buffering in any proxy." : undefined,
    exchange: greeting,
    stderr,
  };
}

/** Worded to follow "The server". */
export function whyUnusable({ failure, reply, method }: Exchange): string {
  if (failure) return failure.cause;
  if (!isRecord(reply?.error)) return `answered \`${method}\` with no usable result`;
  return `answered \`${method}\` with the error ${JSON.stringify(reply.error.code)}: ${textOf(reply.error.message)}`;
}
