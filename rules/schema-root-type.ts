import type { Rule } from "./rule.ts";
import { aboutTool } from "./shared/calls.ts";
import { rootFaults } from "./shared/schemas.ts";

export const schemaRootType: Rule = {
  id: "schema-root-type",
  severity: "error",
  summary: "A tool schema is published without an object at its root, or is dropped.",
  *check(server, sites) {
    yield* rootFaults("schema-root-type", server, sites);
    for (const tool of server.tools.filter(({ inputMissing }) => inputMissing)) {
      yield {
        ...aboutTool(tool),
        at: tool.at,
        message: "The tool is listed with no `inputSchema`",
        effect: "Clients reject the whole tool list, so every tool is lost.",
        help: 'Name the field `inputSchema`. A tool that takes nothing has `{ type: "object" }`.',
        related: [],
      };
    }
  },
};
