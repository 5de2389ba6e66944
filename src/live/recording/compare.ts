import { isRecord } from "../../project/json.ts";
import { shorten } from "../evidence.ts";
import { arrayOf, valueAt } from "../wire/json.ts";
import type { RecordedCall } from "./recording.ts";

const LONGEST_VALUE = 80;

/** Pairs each valid call of an earlier run with the same call of a later one, by its index there; -1 when there is none. */
export function pairCalls(earlier: readonly RecordedCall[], later: readonly RecordedCall[]): [RecordedCall, number][] {
  const keyOf = (call: RecordedCall): string => JSON.stringify([call.tool, call.arguments]);
  const indexes = new Map<string, number[]>();
  for (const [index, call] of later.entries()) indexes.set(keyOf(call), [...(indexes.get(keyOf(call)) ?? []), index]);
  const pairs = earlier.map((call): [RecordedCall, number] => [call, indexes.get(keyOf(call))?.shift() ?? -1]);
  return pairs.filter(([{ valid }]) => valid);
}

/** How the kind of reply, the types of its blocks or the form of its `structuredContent` have changed, if they have. */
export function shapeDifference({ reply: before }: RecordedCall, { reply: after }: RecordedCall): string | undefined {
  if (kindOfReply(before) !== kindOfReply(after)) return `it was ${kindOfReply(before)} and is ${kindOfReply(after)}`;
  if (blockTypes(before) !== blockTypes(after))
    return `its blocks were ${blockTypes(before)} and are ${blockTypes(after)}`;
  const [was, is] = [before, after].map((reply) => valueAt(reply, "result", "structuredContent"));
  return difference(was, is, "structuredContent", false);
}

/** The first value that differs. `_meta` is left out, since it carries the server's version. */
export function exactDifference(before: RecordedCall, after: RecordedCall): string | undefined {
  const [was, is] = [before, after].map(({ reply }) =>
    isRecord(reply?.result) ? { ...reply.result, _meta: undefined } : { error: reply?.error },
  );
  return shapeDifference(before, after) ?? difference(was, is, "", true);
}

function kindOfReply(reply: unknown): string {
  if (reply === undefined) return "missing";
  if (valueAt(reply, "error") != null) return `the error ${JSON.stringify(valueAt(reply, "error", "code"))}`;
  return valueAt(reply, "result", "isError") === true ? "a failure" : "a success";
}

function blockTypes(reply: unknown): string {
  const types = arrayOf(valueAt(reply, "result", "content")).map((block) => String(valueAt(block, "type")));
  return [...new Set(types)].sort().join(" and ") || "none";
}

function difference(before: unknown, after: unknown, path: string, exact: boolean): string | undefined {
  let keys: (string | number)[] | undefined;
  if (isRecord(before) && isRecord(after)) keys = [...new Set([...Object.keys(before), ...Object.keys(after)])];
  if (Array.isArray(before) && Array.isArray(after)) {
    // The length of a list is data. Its first element stands for the form of the rest.
    keys = [...Array(exact ? Math.max(before.length, after.length) : Math.min(before.length, after.length, 1)).keys()];
  }
  for (const key of keys ?? []) {
    const [was, is] = [before, after].map((json) => (json as Record<string | number, unknown>)[key]);
    const found = difference(was, is, path ? `${path}.${key}` : String(key), exact);
    if (found) return found;
  }
  const [was, is] = [before, after].map(exact ? describeValue : describeKind);
  const isSame = exact
    ? before === after
    : was === is || ((was === "null") !== (is === "null") && ![was, is].includes("absent"));
  return keys || isSame ? undefined : `\`${path}\` was ${was} and is ${is}`;
}

function describeKind(json: unknown): string {
  if (json == null) return json === null ? "null" : "absent";
  return Array.isArray(json) ? "an array" : typeof json === "object" ? "an object" : `a ${typeof json}`;
}

function describeValue(json: unknown): string {
  return typeof json === "object" || json === undefined
    ? describeKind(json)
    : shorten(JSON.stringify(json), LONGEST_VALUE);
}
