import { createParser } from "eventsource-parser";
import type { Receiver } from "./channel.ts";
import { messagesOf } from "./frames.ts";
import { inMebibytes, MAX_FRAME_BYTES } from "./limits.ts";

export const EVENT_STREAM = "text/event-stream";
const JSON_TYPE = "application/json";
const TOO_LARGE = { kind: "limit", cause: `sent a message of more than ${inMebibytes(MAX_FRAME_BYTES)}` } as const;

/** A response body that is being read. */
export interface Tap {
  /** What the body turned out to be, whatever its label says. */
  readonly form: "events" | "json" | "other";
  /** Settles when the body has ended. */
  readonly done: Promise<{ readonly text: string; readonly resumable: boolean }>;
  /** Delivers an event that has arrived without its closing blank line. */
  flush(): void;
}

/** Reads a copy of a response, and hands over every message in it. Resolves once the first bytes have come. */
export async function tap(response: Response, body: ReadableStream<Uint8Array>, receiver: Receiver): Promise<Tap> {
  const chunks = textOf(body, receiver);
  let head = "";
  while (head.trim().length < "event".length && !head.includes(":")) {
    const { value, done } = await chunks.next();
    if (done) break;
    head += value;
  }
  const label = response.headers.get("content-type")?.split(";")[0]!.trim().toLowerCase();
  let form: Tap["form"] = label === EVENT_STREAM ? "events" : "other";
  if (/^\s*[{[]/.test(head)) form = "json";
  else if (/^\s*(data|event|id|retry|):/.test(head)) form = "events";
  if (response.ok) checkLabel(form, label, receiver);
  if (form === "events") return { form, ...readEvents(head, chunks, receiver) };
  return { form, done: readWhole(head, chunks, receiver), flush() {} };
}

function checkLabel(form: Tap["form"], label: string | undefined, receiver: Receiver): void {
  const expected = form === "events" ? EVENT_STREAM : JSON_TYPE;
  if (form === "other" || label === expected) return;
  const body = form === "events" ? "An event stream" : "A JSON reply";
  receiver.fault({
    rule: "sse-content-type",
    message: `${body} is sent with ${label ? `the content type ${label}` : "no content type"}`,
    effect: label === EVENT_STREAM ? "Clients wait for an event until they time out." : "Clients refuse the response.",
    help: `Set \`Content-Type: ${expected}\` on it.`,
  });
}

async function* textOf(body: ReadableStream<Uint8Array>, receiver: Receiver): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  try {
    for await (const chunk of body) {
      if (!receiver.admit(chunk.length)) return;
      yield decoder.decode(chunk, { stream: true });
    }
  } catch {
    // A connection that breaks is a body that ends early, and is judged as one.
  }
}

async function readWhole(head: string, chunks: AsyncIterable<string>, receiver: Receiver): Tap["done"] {
  let text = head;
  for await (const chunk of chunks) {
    text += chunk;
    if (text.length > MAX_FRAME_BYTES) receiver.closed(TOO_LARGE);
  }
  return { text, resumable: false };
}

function readEvents(head: string, chunks: AsyncIterable<string>, receiver: Receiver): Omit<Tap, "form"> {
  let resumable = false;
  let flushing = false;
  let overflowed = false;
  const invalid = (message: string, effect: string): void => receiver.fault({ rule: "invalid-frame", message, effect });
  const parser = createParser({
    maxBufferSize: MAX_FRAME_BYTES,
    onError({ type }) {
      overflowed ||= type === "max-buffer-size-exceeded";
      if (overflowed) receiver.closed(TOO_LARGE);
    },
    onEvent({ id, event = "message", data }) {
      resumable ||= Boolean(id);
      if (!data || event !== "message") return;
      const messages = messagesOf(Buffer.from(data));
      if (!messages) {
        if (!flushing) invalid("An event holds something other than a JSON-RPC message", "Clients report an error.");
        return;
      }
      if (flushing) invalid("An event lacks its closing blank line", "Clients wait for it until they time out.");
      receiver.frame(messages, data);
    },
  });
  const flush = (): void => {
    flushing = true;
    if (!overflowed) parser.feed("\n\n");
    flushing = false;
  };
  const read = async (): Tap["done"] => {
    parser.feed(head);
    for await (const chunk of chunks) if (!overflowed) parser.feed(chunk);
    flush();
    return { text: "", resumable };
  };
  return { done: read(), flush };
}
