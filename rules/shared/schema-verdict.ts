import type { ObjectRoot } from "../../src/model/repair.ts";
import type { Schema, SchemaNode } from "../../src/model/schema.ts";
import type { Server, Tool } from "../../src/model/server.ts";
import type { Span } from "../../src/model/span.ts";
import { atLeast } from "../../src/model/version.ts";

export type Side = "input" | "output";

export interface SchemaUse {
  readonly server: Server;
  readonly tool: Tool;
  readonly schema: Schema;
  readonly side: Side;
}

export function schemasOf(server: Server): SchemaUse[] {
  return server.tools.flatMap((tool) =>
    (["input", "output"] as const).flatMap((side) => (tool[side] ? [{ server, tool, side, schema: tool[side] }] : [])),
  );
}

/** Why a schema is not published with an object at its root. */
export interface SchemaVerdict {
  /** Worded to follow "The input schema". */
  readonly message: string;
  readonly effect: string;
  readonly help: string;
  /** Absent where only a change of the tool's contract would do. */
  readonly repair?: ObjectRoot["by"];
  /** Where the repair applies, if not at the schema expression. */
  readonly repairAt?: Span;
  /** The schema never reaches a converter, so nothing inside it matters. */
  readonly unconverted?: boolean;
  /** The cause has nothing to do with recursion, even in a recursive schema. */
  readonly anyRoot?: boolean;
}

export const BREAKS_LIST =
  "Clients on revision 2025-11-25 or earlier reject the whole tool list, so every tool is lost.";
export const LIST_THROWS = "`tools/list` fails with error -32603, so every tool is lost.";
export const BLANK = "The tool is listed with no parameters, so a model cannot know what to send.";

const WRAP_IN_OBJECT = "Make the root one object: flatten a union with an enum field, or put the value in a field.";

/** Wrappers that zod 4 leaves no trace of at the root of a JSON Schema. */
export const TRANSPARENT = ["lazy", "optional", "default", "readonly", "refine", "transform", "pipe", "preprocess"];

/** The nodes from `root` down to the first that is not one of these wrappers. */
function layersOf(root: SchemaNode, wrappers: readonly string[]): SchemaNode[] {
  const layers = new Set([root]);
  for (const { kind, inner } of layers) if (wrappers.includes(kind)) layers.add(inner ?? { kind: "unknown" });
  return [...layers];
}

export function peel(root: SchemaNode, wrappers: readonly string[]): SchemaNode {
  return layersOf(root, wrappers).at(-1)!;
}

/** Whether every value that the schema accepts is an object, so that labelling its root as one is true. */
export function onlyObjects(root: SchemaNode): boolean {
  const nodes = new Set([root]);
  for (const node of nodes) {
    if (node.kind === "object" || node.kind === "record" || node.kind === "untyped") continue;
    const isWrapper = node.kind === "ref" || TRANSPARENT.includes(node.kind);
    const members = node.kind === "union" || node.kind === "intersection" ? node.options : undefined;
    const next = isWrapper && node.inner ? [node.inner] : members;
    if (!next?.length) return false;
    for (const member of next) nodes.add(member);
  }
  return true;
}

/** From zod 4.5, a root with a meta id is published as a `$ref` to its own definition. */
export function publishesIdAsRef({ server, schema }: SchemaUse): boolean {
  const version = server.versionOf("zod");
  if (schema.zodMajor !== 4 || !atLeast(version, "4.5.0")) return false;
  return layersOf(schema.root, TRANSPARENT).some(({ id }) => id !== undefined);
}

export function idVerdict({ root }: Schema): SchemaVerdict {
  return {
    message: 'has a meta id, so zod publishes its root as a `$ref` with no `type: "object"`',
    effect: BREAKS_LIST,
    help: "Hand over a copy without the id, such as `Schema.extend({})`.",
    repair: root.kind === "object" ? "drop-id" : undefined,
  };
}

export function notAnObject(root: SchemaNode, effect: string): SchemaVerdict {
  const name = root.kind === "refine" ? "a refinement" : `a schema of kind \`${root.kind}\``;
  return { message: `has ${name} at its root, not a plain object`, effect, help: WRAP_IN_OBJECT };
}

export function rootlessVerdict(message: string, root: SchemaNode): SchemaVerdict {
  if (!onlyObjects(root)) return { message, effect: BREAKS_LIST, help: WRAP_IN_OBJECT };
  return { message, effect: BREAKS_LIST, help: 'Add `type: "object"` at the root.', repair: "label" };
}
