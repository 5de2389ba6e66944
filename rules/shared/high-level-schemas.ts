import { atLeast } from "../../src/model/version.ts";
import {
  BLANK,
  BREAKS_LIST,
  idVerdict,
  LIST_THROWS,
  notAnObject,
  peel,
  publishesIdAsRef,
  TRANSPARENT,
  type SchemaUse,
  type SchemaVerdict,
} from "./schema-verdict.ts";

export type SchemaJudge = (use: SchemaUse) => SchemaVerdict | undefined;

const DROPPED = 'No output schema is listed, and every call fails with "Cannot read properties of undefined".';
const REFUSED = "The server throws as it registers the tool, or the tool never gets its arguments.";
const NEVER_OBJECTS = ["array", "tuple", "string", "number", "boolean", "enum", "literal"];

/** `McpServer` of `@modelcontextprotocol/sdk`, which publishes nothing but a zod object or its shape. */
export function judgeVersion1(use: SchemaUse): SchemaVerdict | undefined {
  const { server, schema, side } = use;
  const isJson = schema.converter || (["json", "typebox"].includes(schema.form) && schema.root.kind === "object");
  if (isJson) {
    const help = "Describe the tool with zod, or serve it from a low-level `Server`.";
    return {
      message: "is JSON Schema, but `McpServer` reads only zod",
      effect: REFUSED,
      help,
      unconverted: true,
      anyRoot: true,
    };
  }
  if (schema.form !== "zod") return undefined;

  const root = peel(schema.root, schema.zodMajor === 3 ? [] : ["refine"]);
  const version = server.sdk?.version;
  if (schema.shapeOnly || !atLeast(version, "1.22.0")) {
    return {
      message: "is a zod schema where the SDK takes a plain object of fields",
      effect: schema.shapeOnly ? REFUSED : 'Every call fails with "keyValidator._parse is not a function".',
      help: "Hand over the fields, as `Schema.shape`.",
      repair: schema.root.kind === "object" ? "shape" : undefined,
      unconverted: true,
      anyRoot: true,
    };
  }
  if (root.kind === "object") return publishesIdAsRef(use) ? idVerdict(schema) : undefined;
  // A blank input schema is the truth about these.
  if (root.kind === "unknown" || (side === "input" && ["record", "any"].includes(root.kind))) return undefined;

  const verdict = { ...notAnObject(root, side === "input" ? BLANK : DROPPED), unconverted: true };
  if (schema.root.kind !== "lazy" || schema.root.inner?.kind !== "object") return verdict;
  return {
    ...verdict,
    message: "has `z.lazy` at its root, which the SDK does not look into",
    help: "Hand over the object inside the `z.lazy`; its fields may still refer to the lazy schema.",
    repair: "unwrap-lazy",
  };
}

/** `McpServer` of `@modelcontextprotocol/server`, which adapts every output root and labels a union of objects. */
export function judgeVersion2({ schema, side }: SchemaUse): SchemaVerdict | undefined {
  const root = peel(schema.root, TRANSPARENT);
  const isRefused = schema.form === "zod" && side === "input" && NEVER_OBJECTS.includes(root.kind);
  return isRefused ? notAnObject(root, LIST_THROWS) : undefined;
}

/** npm `fastmcp`, which publishes whatever the schema converts to. */
export function judgeFastMcp(use: SchemaUse): SchemaVerdict | undefined {
  const { schema } = use;
  if (schema.form === "zod-shape" && schema.root.fields?.size) {
    const message = "is a plain object of fields where FastMCP takes a schema";
    return { message, effect: REFUSED, help: "Put the fields in `z.object(...)`.", unconverted: true, anyRoot: true };
  }
  if (schema.form !== "zod" || schema.converter) return undefined;
  if (publishesIdAsRef(use)) return idVerdict(schema);
  const root = peel(schema.root, TRANSPARENT);
  const isRootless = ["union", "nullable", "json", ...NEVER_OBJECTS].includes(root.kind);
  return isRootless ? notAnObject(root, BREAKS_LIST) : undefined;
}
