import type { Rule } from "./rule.ts";
import { sdkOf } from "./shared/sdks.ts";

export const missingCors: Rule = {
  id: "missing-cors",
  severity: "warning",
  summary: "An HTTP endpoint sends no CORS headers, so a client in a browser cannot reach it.",
  *check(server) {
    const endpoint = server.transports.find(({ kind }) => kind !== "stdio");
    if (!endpoint || server.http.cors || sdkOf(server).handlesCors) return;
    yield {
      // A proxy may add the headers, and many servers are not meant for browsers.
      confidence: "low",
      at: endpoint.at,
      tools: [],
      message: "The HTTP endpoint sends no CORS headers",
      effect: "A client in a browser page fails at the preflight request. Other clients are not affected.",
      help:
        "If browsers should connect, allow their origins by name, never `*`, and the headers Content-Type, " +
        "Authorization, MCP-Protocol-Version, Mcp-Method, Mcp-Name and Mcp-Session-Id.",
      related: [],
    };
  },
};
