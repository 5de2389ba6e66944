import type { Rule } from "./rule.ts";
import { memberOf, placed, usesOf } from "./shared/migration.ts";

const LOGS =
  /^server\.sendLoggingMessage$|^context\.(?:mcpReq\.log|session\.send_log_message|(?:log\.)?(?:debug|info|warn|warning|error))$/;

export const protocolLog: Rule = {
  id: "protocol-log",
  severity: "warning",
  summary: "The server logs through the protocol, which revision 2026-07-28 deprecates.",
  *audit(server) {
    // One change of logger mends them all.
    const uses = usesOf(server, LOGS);
    const [first] = uses;
    if (!first) return;
    yield {
      ...placed(first),
      when: "2026-07-28",
      resolvedBy: "person",
      tools: [...new Set(uses.flatMap(({ tool }) => tool ?? []))],
      message: `\`${memberOf(first)}\` logs through the protocol, which revision 2026-07-28 deprecates`,
      effect: first.path.startsWith("server.")
        ? "The messages are dropped behind `createMcpHandler`. SDK 2.6 still sends them over stdio."
        : "The messages are dropped unless the request asks for a log level.",
      help: "Log to stderr or to OpenTelemetry. Put what the model must see in the result.",
      related: uses.map(({ at }) => ({ at, message: "It logs here too" })),
    };
  },
};
