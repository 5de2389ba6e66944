import { isRecord } from "../project/json.ts";
import { arrayOf, type JsonObject, textOf, valueAt } from "../live/wire/json.ts";
import { blockProblems, BLOCK_FIELDS } from "../model/block-validity.ts";
import { resultProblems } from "../model/validity.ts";
import { shapeOfJson } from "../model/value.ts";

export interface Call {
  readonly tool: string;
  readonly modern: boolean;
  /** The client was told of an output schema, so it refuses a success without `structuredContent`. */
  readonly outputSchema: boolean;
  readonly textOnly: boolean;
}

export interface Repaired {
  readonly result: JsonObject;
  /** What was wrong, one sentence each. */
  readonly faults: readonly string[];
}

/** A valid result that keeps all that the given one says. Undefined when it needs no change. */
export function repairResult(result: unknown, call: Call): Repaired | undefined {
  const expectation = { outputSchema: call.outputSchema, anyStructured: call.modern };
  const faults = resultProblems(shapeOfJson(result), expectation).map(({ message }) => message);
  const blocks = arrayOf(valueAt(result, "content"));
  if (faults.length === 0 && !blocks.every(holdsBase64)) faults.push("A content block's data is not base64");
  if (faults.length === 0 && !(call.textOnly && blocks.some(isNotText))) return undefined;

  const repaired = asResult(result, call.tool);
  if (repaired.structuredContent !== undefined && !call.modern && !isRecord(repaired.structuredContent)) {
    const text = asText(repaired.structuredContent);
    if (!repaired.content.some((block) => block.text === text)) repaired.content.push(textBlock(text));
    delete repaired.structuredContent;
  }
  if (call.outputSchema && repaired.structuredContent === undefined) repaired.isError = true;
  if (call.modern) repaired.resultType ??= "complete";
  if (call.textOnly && repaired.content.some(isNotText)) {
    repaired.content = repaired.content.map((block) => (isNotText(block) ? textBlock(describeBlock(block)) : block));
    faults.push("The result has content that is not text");
  }
  return { result: repaired, faults };
}

function asResult(result: unknown, tool: string): JsonObject & { content: JsonObject[] } {
  if (result == null) return { content: [textBlock(`The tool ${tool} returned no result.`)] };
  if (!isRecord(result)) return { content: dataAsBlocks(result) };
  if ("content" in result) return { ...result, content: [result.content].flat().map(asBlock) };
  const { isError, structuredContent, resultType, _meta, ...data } = result;
  const shown = "toolResult" in data ? [data.toolResult] : Object.keys(data).length > 0 ? [data] : [];
  if (shown.length === 0) shown.push(structuredContent ?? `The tool ${tool} returned an empty result.`);
  const failed = isError ?? (data.error ? true : undefined);
  return { isError: failed, structuredContent, resultType, _meta, content: shown.flatMap(dataAsBlocks) };
}

/** An array of plain data reads better as one JSON text than as a block for each element. */
function dataAsBlocks(data: unknown): JsonObject[] {
  return arrayOf(data).some(isBlockLike) ? arrayOf(data).map(asBlock) : [asBlock(data)];
}

function isBlockLike(json: unknown): boolean {
  return isRecord(json) && (BLOCK_FIELDS.has(json.type) || "text" in json || "mimeType" in json);
}

function asBlock(json: unknown): JsonObject {
  if (!isRecord(json)) return textBlock(asText(json));
  if (isValidBlock(json)) return json;
  const { type, text, annotations: _annotations, _meta, ...others } = json;
  if (Object.keys(others).length === 0 && (type === "text" || text !== undefined)) {
    return { ...json, type: "text", text: asText(text) };
  }
  const mended = asMedia(json) ?? (isRecord(json.resource) ? asResource(json, json.resource) : undefined);
  return mended && isValidBlock(mended) ? mended : textBlock(asText(json));
}

function asMedia(block: JsonObject): JsonObject | undefined {
  let { data, mimeType } = block;
  const url = typeof data === "string" ? /^data:([^;,]+)[^,]*;base64,/.exec(data) : null;
  if (url) [data, mimeType] = [url.input.slice(url[0].length), mimeType ?? url[1]];
  if (isRecord(data) && data.type === "Buffer") data = Buffer.from(arrayOf(data.data) as number[]).toString("base64");
  const type = typeof mimeType === "string" ? /^(image|audio)\//.exec(mimeType)?.[1] : undefined;
  return type ? { ...block, type, data, mimeType } : undefined;
}

function asResource(block: JsonObject, resource: JsonObject): JsonObject {
  const mended = "text" in resource ? { ...resource, text: asText(resource.text) } : resource;
  return { ...block, type: "resource", resource: mended };
}

function isValidBlock(block: JsonObject): boolean {
  return blockProblems(shapeOfJson(block)).length === 0 && holdsBase64(block);
}

/** True as well of a block that needs none. The official clients put the same question to `atob`. */
function holdsBase64(block: unknown): boolean {
  const type = valueAt(block, "type");
  const data = type === "image" || type === "audio" ? valueAt(block, "data") : valueAt(block, "resource", "blob");
  try {
    if (typeof data === "string") atob(data);
    return true;
  } catch {
    return false;
  }
}

function isNotText(block: unknown): boolean {
  return isRecord(block) && block.type !== "text";
}

/** For a valid block that is not text. */
function describeBlock(block: JsonObject): string {
  const body = isRecord(block.resource) ? block.resource : block;
  const base64 = block.type === "resource" ? body.blob : body.data;
  const size = typeof base64 === "string" ? `${Buffer.byteLength(base64, "base64")} bytes` : undefined;
  const facts = [body.name, body.uri, body.mimeType, size, body.description].filter((fact) => typeof fact === "string");
  const label = `[${asText(block.type).replace("_", " ")}: ${facts.join(", ")}]`;
  return typeof body.text === "string" ? `${label}\n${body.text}` : label;
}

function textBlock(text: string): JsonObject {
  return { type: "text", text };
}

function asText(json: unknown): string {
  return json == null ? "(no value)" : textOf(json);
}
