import { rootProblem } from "../../src/model/schema-validity.ts";
import type { Converter, Schema, SchemaNode } from "../../src/model/schema.ts";
import {
  BLANK,
  BREAKS_LIST,
  onlyObjects,
  peel,
  publishesIdAsRef,
  rootlessVerdict,
  TRANSPARENT,
  type SchemaUse,
  type SchemaVerdict,
} from "./schema-verdict.ts";

/** Per converter: the wrappers that leave no trace at the root, and the kinds that come out as `type: "object"`. */
const CONVERTERS = {
  toJSONSchema: { wrappers: TRANSPARENT, objects: ["object", "record", "intersection"] },
  zodToJsonSchema: {
    wrappers: TRANSPARENT.filter((kind) => kind !== "optional" && kind !== "pipe"),
    objects: ["object", "record"],
  },
  typebox: { wrappers: TRANSPARENT, objects: ["object", "record", "intersection"] },
};

/** The zod kinds that become a union, or a schema with no type. */
const JSON_KINDS: Readonly<Record<string, string>> = {
  optional: "union",
  nullable: "union",
  json: "union",
  pipe: "intersection",
  any: "untyped",
};

/** Judges a schema that the project's own `tools/list` handler sends. */
export function judgeLowLevel(use: SchemaUse): SchemaVerdict | undefined {
  const { schema } = use;
  if (schema.converter?.name === "zodToJsonSchema" && schema.zodMajor === 4) return wrongConverter(schema.converter);
  if (!schema.converter && (schema.form === "zod" || schema.form === "zod-shape")) return unconverted(schema);
  const root = publishedRoot(use);
  const problem = root && rootProblem(root);
  return problem && rootlessVerdict(problem.message, schema.root);
}

/** The root of the JSON Schema that is sent, where that is known. */
export function publishedRoot(use: SchemaUse): SchemaNode | undefined {
  const root = convertedRoot(use);
  return root && use.schema.labelledObject ? { ...root, kind: "object" } : root;
}

function convertedRoot(use: SchemaUse): SchemaNode | undefined {
  const { form, converter, root } = use.schema;
  if (form === "json" && !converter) return root;
  const name = converter?.name ?? (form === "typebox" ? form : undefined);
  if (!name) return undefined;
  if (converter?.named || publishesIdAsRef(use)) return { kind: "ref", inner: root };
  const peeled = peel(root, CONVERTERS[name].wrappers);
  if (CONVERTERS[name].objects.includes(peeled.kind)) return { ...peeled, kind: "object", options: undefined };
  return { ...peeled, kind: JSON_KINDS[peeled.kind] ?? peeled.kind };
}

function wrongConverter({ at }: Converter): SchemaVerdict {
  return {
    message: "comes out empty, as `zodToJsonSchema` cannot read a zod 4 schema",
    effect: `${BREAKS_LIST} With a \`type\` added, the tool is listed with no parameters.`,
    help: "Convert it with `z.toJSONSchema`.",
    repair: "native-converter",
    repairAt: at,
    unconverted: true,
    anyRoot: true,
  };
}

function unconverted({ form, root, zodMajor, labelledObject }: Schema): SchemaVerdict | undefined {
  const isShape = form === "zod-shape";
  if (isShape && !root.fields?.size) return rootlessVerdict('has no `type: "object"` at its root', root);
  // A zod 4 object has a `type` of its own, so its insides pass for a schema with no properties.
  const passes = labelledObject || (!isShape && zodMajor === 4 && root.kind === "object");
  return {
    message: `is ${isShape ? "a plain object of zod fields" : "a zod schema"}, not JSON Schema`,
    effect: passes ? BLANK : BREAKS_LIST,
    help: "Convert it: `z.toJSONSchema` in zod 4, `zodToJsonSchema` in zod 3.",
    repair: onlyObjects(root) && !labelledObject ? (isShape ? "convert-shape" : "convert") : undefined,
    unconverted: true,
    anyRoot: true,
  };
}
