import type { Rule } from "./rule.ts";
import { placed, SDK_1 } from "./shared/migration.ts";

export const sseTransport: Rule = {
  id: "sse-transport",
  severity: "warning",
  summary: "The server uses the SSE transport, which SDK 2 has moved to a frozen package.",
  *audit(server) {
    if (server.sdk?.name !== SDK_1) return;
    for (const transport of server.transports.filter(({ kind }) => kind === "sse")) {
      yield {
        ...placed(transport),
        when: "sdk-2",
        resolvedBy: "renamer",
        message: "`SSEServerTransport` is not part of `@modelcontextprotocol/server`",
        effect: "The import fails unless it moves to `@modelcontextprotocol/server-legacy`, which is deprecated.",
        help: "The renamer moves the import and adds that package. Plan to serve Streamable HTTP in its place.",
      };
    }
  },
};
