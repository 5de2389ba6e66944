import { rootRule, type RootProblem } from "../../src/model/schema-validity.ts";
import type { Server, Tool } from "../../src/model/server.ts";
import type { Fault } from "../rule.ts";
import { aboutTool, declarationOf, noteAt } from "./calls.ts";
import { safeFix } from "./edit-site.ts";
import { judgeLowLevel } from "./low-level-schemas.ts";
import type { SchemaUse, SchemaVerdict } from "./schema-verdict.ts";
import { sdkOf } from "./sdks.ts";

export interface ToolSchema extends SchemaUse {
  readonly tool: Tool;
}

const FIX_DESCRIPTIONS = {
  "unwrap-lazy": "Hand over the object inside the lazy schema",
  "drop-id": "Hand over a copy without the meta id",
  shape: "Hand over the schema's fields",
  label: 'Add `type: "object"` at the root',
  convert: "Convert it to JSON Schema",
  "convert-shape": "Convert it to JSON Schema",
  "native-converter": "Convert it with `z.toJSONSchema`",
  subclass: "Annotate the tool with a subclass of the model",
};

export function schemasOf(server: Server): ToolSchema[] {
  return server.tools.flatMap((tool) =>
    (["input", "output"] as const).flatMap((side) => (tool[side] ? [{ server, tool, side, schema: tool[side] }] : [])),
  );
}

export function verdictOn(use: ToolSchema): SchemaVerdict | undefined {
  return use.tool.level === "low" ? judgeLowLevel(use) : sdkOf(use.server, use.tool).judgeSchema?.(use);
}

/** One judgement of a root serves two rules: recursion decides which of them reports it. */
export function* rootFaults(rule: RootProblem["rule"], server: Server): Iterable<Fault> {
  for (const use of schemasOf(server)) {
    const { schema, side, tool } = use;
    const verdict = verdictOn(use);
    if (!verdict || rule !== (verdict.anyRoot ? "schema-root-type" : rootRule(schema.root))) continue;
    const { message, effect, help, repair: by, repairAt: at = schema.at } = verdict;
    yield {
      ...aboutTool(tool),
      at: schema.at,
      message: `The ${rule === "recursive-schema" ? "recursive " : ""}${side} schema ${message}`,
      effect,
      help,
      related: [
        ...noteAt(schema.root.at, "The schema is built here"),
        ...noteAt(schema.converter?.at, "It is converted here"),
        ...declarationOf(tool),
      ],
      fix: by && safeFix(FIX_DESCRIPTIONS[by], { kind: "object-root", at, by, zodMajor: schema.zodMajor, side }),
    };
  }
}
