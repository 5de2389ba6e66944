import type { Run } from "../evaluator/run.ts";
import type { Invocation, Opaque, Slot } from "../evaluator/terms.ts";
import { onlyAtom, stringOf } from "../evaluator/unions.ts";

const SETS_HEADERS = /^(setHeader|writeHead|set|header|type|contentType)$/;
const EVENT_FRAME = /^(event|data|id|retry):/;

/** Watches a value for the calls that make it a hand-written event stream. */
export function noteResponseCall(run: Run, receiver: Opaque, method: string, call: Invocation): void {
  if (method === "write") {
    const frame = onlyAtom(run, call.args[0]?.value);
    const start = frame?.kind === "opaque" ? frame.prefix : stringOf(run, frame);
    // Only a handler's own response parameter is sure to have had all its headers set in sight.
    if (EVENT_FRAME.test(start ?? "") && /^(res|response|reply)$/.test(receiver.key ?? "") && !receiver.parent)
      record(run, receiver).write ??= call.site;
  } else if (SETS_HEADERS.test(method)) {
    const contentType = contentTypeIn(run, method, call);
    if (contentType) record(run, receiver).contentType = contentType;
  }
}

function record({ serving }: Run, response: Opaque): { contentType?: Slot; write?: Invocation["site"] } {
  if (!serving.responses.has(response)) serving.responses.set(response, {});
  return serving.responses.get(response)!;
}

function contentTypeIn(run: Run, method: string, { args }: Invocation): Slot | undefined {
  if (method === "type" || method === "contentType") return args[0];
  if (stringOf(run, args[0]?.value)?.toLowerCase() === "content-type") return args[1];
  const last = args.at(-1);
  const headers = onlyAtom(run, last?.value);
  if (headers?.kind !== "object") return method === "writeHead" && args.length > 1 ? last : undefined;
  const named = [...headers.fields].find(([name]) => name.toLowerCase() === "content-type")?.[1];
  return named ?? (headers.open ? last : undefined);
}
