import type { Fix } from "../src/model/repair.ts";
import { childrenOf, type SchemaNode } from "../src/model/schema.ts";
import type { Fault, Rule } from "./rule.ts";
import { aboutTool, declarationOf, noteAt } from "./shared/calls.ts";
import { unsafeFix } from "./shared/edit-site.ts";
import { LIST_THROWS, schemasOf, type SchemaUse, type Side } from "./shared/schema-verdict.ts";
import { verdictOn } from "./shared/schemas.ts";
import { sdkOf } from "./shared/sdks.ts";

/** The zod 4 types that JSON Schema lacks, with what to use instead. */
const SUBSTITUTES: ReadonlyMap<string, string> = new Map([
  ["date", "Use `z.iso.datetime()`, and convert between the string and a Date."],
  ["bigint", "Use a string of digits, or `z.number().int()`."],
  ["map", "Use `z.record(...)`."],
  ["set", "Use `z.array(...)`."],
  ["undefined", "Use `.optional()`, or leave the field out."],
  ["void", "Leave the field out."],
  ["instanceof", "Describe the value as JSON carries it, for example bytes as `z.base64()`."],
  ["transform", "Say what comes out, with `.pipe(...)` after the transform."],
]);

export const unrepresentableSchema: Rule = {
  id: "unrepresentable-schema",
  severity: "error",
  summary: "A tool schema cannot be turned into JSON Schema.",
  *check(server) {
    const uses = schemasOf(server).filter(({ schema }) => schema.form === "zod" || schema.form === "zod-shape");
    for (const use of uses) {
      const { schema, tool } = use;
      if (verdictOn(use)?.unconverted || !schema.zodMajor) continue;
      const { zodMajors, judgeSchema } = sdkOf(server, tool);
      if (zodMajors && !zodMajors.includes(schema.zodMajor)) {
        if (schema.form === "zod" || schema.root.fields?.size) yield wrongZod(use, zodMajors);
      } else if (schema.zodMajor === 4 && (judgeSchema || schema.converter)) {
        yield* unrepresentable(use);
      }
    }
  },
};

/** Reported at the server, as one change of a dependency repairs every tool. */
function wrongZod({ server, tool, schema }: SchemaUse, readable: readonly number[]): Fault {
  const sdk = [server.sdk?.name, server.sdk?.version].filter(Boolean).join(" ");
  return {
    ...aboutTool(tool),
    at: server.at,
    message: `Tool schemas are built with zod ${schema.zodMajor}, which ${sdk} cannot read`,
    effect: "The tools cannot be registered, listed or called.",
    help: `Build them with zod ${readable.join(" or ")}, or move to an SDK version that reads zod ${schema.zodMajor}.`,
    related: noteAt(schema.at, "Such a schema is handed over here"),
  };
}

function* unrepresentable({ tool, schema, side }: SchemaUse): Iterable<Fault> {
  // A transform has a known input and a pipe a declared output, so each matters on one side only.
  const nodes = new Set([schema.root]);
  for (const node of nodes) {
    const help = node.kind === "transform" && side === "input" ? undefined : SUBSTITUTES.get(node.kind);
    if (!help) {
      if (node.kind !== "pipe" || side === "input") for (const child of childrenOf(node)) nodes.add(child);
      continue;
    }
    const name = node.kind === "transform" ? "`.transform()`" : `\`z.${node.kind}()\``;
    yield {
      ...aboutTool(tool, !schema.converter || schema.converter.throwing === true),
      at: node.at ?? schema.at,
      message: `${name} in a tool's ${side} schema cannot be represented in JSON Schema`,
      effect: LIST_THROWS,
      help,
      related: [...noteAt(schema.at, "The schema is handed over here"), ...declarationOf(tool)],
      // A converter that the project calls itself describes the output side, where a transform would throw again.
      fix: schema.converter ? undefined : asString(node, side),
    };
  }
}

function asString({ kind: type, at }: SchemaNode, side: Side): Fix | undefined {
  if (!at || (type !== "date" && type !== "bigint")) return undefined;
  return unsafeFix("Carry it as a string", { kind: "schema-as-string", at, type, side });
}
