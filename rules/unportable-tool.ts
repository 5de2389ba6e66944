import { inputPortabilityProblems, nameProblems } from "../src/model/schema-validity.ts";
import type { SchemaNode } from "../src/model/schema.ts";
import type { Rule } from "./rule.ts";
import { aboutTool, declarationOf, noteAt } from "./shared/calls.ts";
import { publishedRoot } from "./shared/low-level-schemas.ts";
import { onlyObjects, peel, schemasOf, TRANSPARENT, type SchemaUse } from "./shared/schema-verdict.ts";
import { verdictOn } from "./shared/schemas.ts";
import { sdkOf } from "./shared/sdks.ts";

export const unportableTool: Rule = {
  id: "unportable-tool",
  severity: "warning",
  summary: "A tool's name or input schema is legal, but major clients refuse it.",
  *check(server) {
    for (const tool of server.tools) {
      if (tool.name === undefined || tool.unlisted) continue;
      for (const { message, effect, help } of nameProblems(tool.name)) {
        yield { ...aboutTool(tool), at: tool.at, message, effect, help, related: [] };
      }
    }
    for (const use of schemasOf(server)) {
      const { tool, schema, side } = use;
      const root = side === "input" && !verdictOn(use) ? publishedInput(use) : undefined;
      for (const { kind, node, message, effect, help } of root ? inputPortabilityProblems(root) : []) {
        const at = (kind === "array-items" && node?.at) || schema.at;
        const related = [...noteAt(schema.root.at, "The schema is built here"), ...declarationOf(tool)];
        yield { ...aboutTool(tool), at, message, effect, help, related };
      }
    }
  },
};

function publishedInput(use: SchemaUse): SchemaNode | undefined {
  const { server, tool, schema } = use;
  if (tool.level === "low" || schema.form === "json") return publishedRoot(use);
  // An SDK that takes a union of objects without complaint publishes it beside `type: "object"`.
  const root = peel(schema.root, TRANSPARENT);
  const isLabelled = sdkOf(server, tool).judgeSchema && root.kind === "union" && onlyObjects(root);
  return isLabelled ? { ...root, kind: "object" } : undefined;
}
