import { isRecord } from "../project/json.ts";
import type { JsonObject } from "../live/wire/json.ts";
import { schemaOfJson } from "../model/json-schema.ts";
import { rootProblem } from "../model/schema-validity.ts";
import type { SchemaNode } from "../model/schema.ts";

/** Mends, in place, what makes a client refuse a whole tool list for this one tool. Returns what was wrong. */
export function repairTool(tool: JsonObject, modern: boolean): string[] {
  const faults: string[] = [];
  for (const key of ["title", "description", "annotations", "outputSchema"]) {
    if (tool[key] !== null) continue;
    delete tool[key];
    faults.push(`\`${key}\` is null`);
  }
  if (tool.inputSchema == null) {
    tool.inputSchema = { type: "object" };
    faults.push("The input schema is missing");
  }
  for (const side of modern ? ["input"] : ["input", "output"]) {
    const key = `${side}Schema`;
    const schema = tool[key];
    if (!isRecord(schema) || schema.type === "object") continue;
    const root = schemaOfJson(schema);
    const fault = `The ${side} schema ${rootProblem(root)?.message}`;
    // Arguments are always an object, so an input schema that names no type loses nothing by saying so.
    if (describesObject(root) || (side === "input" && root.kind === "untyped")) {
      tool[key] = { ...schema, type: "object" };
      faults.push(fault);
    } else if (side === "output") {
      delete tool[key];
      faults.push(`${fault}, so the tool is listed without it`);
    }
  }
  return faults;
}

function describesObject(root: SchemaNode): boolean {
  const verdicts = new Map<SchemaNode, boolean>();
  const judge = (node: SchemaNode): boolean => {
    if (verdicts.has(node)) return verdicts.get(node)!;
    // A reference that leads back to itself describes nothing.
    verdicts.set(node, false);
    const options = node.options ?? [];
    const verdict =
      node.kind === "object" ||
      (node.kind === "untyped" && node.fields !== undefined) ||
      (node.kind === "ref" && node.inner !== undefined && judge(node.inner)) ||
      (node.kind === "union" && options.length > 0 && options.every(judge)) ||
      (node.kind === "intersection" && options.some(judge));
    verdicts.set(node, verdict);
    return verdict;
  };
  return judge(root);
}
