import type { Rule } from "./rule.ts";
import { safeFix } from "./shared/edit-site.ts";
import { sdkOf } from "./shared/sdks.ts";

const NO_TOOLS = "Clients that heed capabilities, as the official 2.x client does, find no tools.";

export const missingCapability: Rule = {
  id: "missing-capability",
  severity: "error",
  summary: "A server has tool handlers, but does not declare the `tools` capability.",
  *check(server) {
    const { withoutCapability = NO_TOOLS } = sdkOf(server);
    if (!server.undeclaredTools || withoutCapability === null) return;
    const { construction, handler } = server.undeclaredTools;
    yield {
      confidence: "high",
      at: construction,
      tools: [],
      message: "The server handles tools, but does not declare the `tools` capability",
      effect: withoutCapability,
      help: "Declare `capabilities: { tools: {} }`. The SDK's `Server` takes it in its second argument.",
      related: [{ at: handler, message: "A tool handler is installed here" }],
      fix: safeFix("Declare the capability", { kind: "declare-capability", construction }),
    };
  },
};
