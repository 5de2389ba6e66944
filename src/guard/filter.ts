import { isUtf8 } from "node:buffer";
import { isRecord } from "../project/json.ts";
import { type Piece, piecesOf } from "../live/wire/frames.ts";
import { arrayOf, type JsonObject, nestsDeeperThan, parseJson, valueAt } from "../live/wire/json.ts";
import { inMebibytes, MAX_FRAME_BYTES, MAX_NESTING } from "../live/wire/limits.ts";
import { LineSplitter, TOO_LONG } from "../live/wire/lines.ts";
import { isModern, REVISION_KEY } from "../live/wire/protocol.ts";
import { repairResult } from "./repair-result.ts";
import { repairTool } from "./repair-tool.ts";

export interface FilterOptions {
  readonly textOnly: boolean;
  /** Takes one line about a repair. Each line is given once. */
  readonly log: (message: string) => void;
}

/** What a chunk of the server's stdout becomes. */
export interface Filtered {
  readonly frames: Buffer[];
  readonly strays: Buffer[];
}

interface Request {
  readonly method: string;
  readonly tool: string;
  readonly modern: boolean;
}

const MAX_LOGGED_REPAIRS = 1000;
const LINE_FEED = Buffer.from("\n");

/** Follows one session in both directions and mends what the server sends. It does no input or output itself. */
export class Filter {
  readonly #options: FilterOptions;
  readonly #clientLines = new LineSplitter();
  readonly #serverLines = new LineSplitter();
  readonly #requests = new Map<unknown, Request>();
  readonly #withOutputSchema = new Set<unknown>();
  /** Ids of replies that were cut out of a line. When that line was a log of the reply, the real one is still to come. */
  readonly #freed = new Set<unknown>();
  readonly #logged = new Set<string>();

  constructor(options: FilterOptions) {
    this.#options = options;
  }

  fromClient(chunk: Buffer): void {
    for (const line of this.#clientLines.push(chunk)) {
      if (line === TOO_LONG) continue;
      for (const message of [parseJson(line.toString())].flat()) if (isRecord(message)) this.#noteRequest(message);
    }
  }

  fromServer(chunk: Buffer): Filtered {
    return this.#filter(this.#serverLines.push(chunk));
  }

  /** What is left when the server closes its stdout. */
  end(): Filtered {
    const rest = this.#serverLines.takeRest();
    return this.#filter(rest ? [rest] : []);
  }

  #noteRequest({ id, method, params }: JsonObject): void {
    if (method === "notifications/cancelled") this.#requests.delete(valueAt(params, "requestId"));
    if (id === undefined || typeof method !== "string") return;
    const revision = valueAt(params, "_meta", REVISION_KEY);
    const modern = typeof revision === "string" && isModern(revision);
    this.#freed.delete(id);
    this.#requests.set(id, { method, tool: String(valueAt(params, "name")), modern });
  }

  #filter(lines: Iterable<Buffer | typeof TOO_LONG>): Filtered {
    const filtered: Filtered = { frames: [], strays: [] };
    for (const line of lines) {
      if (line === TOO_LONG) {
        this.#log(`dropped a line of more than ${inMebibytes(MAX_FRAME_BYTES)}`);
        continue;
      }
      for (const piece of piecesOf(line)) {
        if (piece.kind === "frame" && !this.#isCopy(piece)) filtered.frames.push(asLine(this.#repairFrame(piece)));
        else {
          this.#log("moved output that is not a protocol message from stdout to stderr");
          filtered.strays.push(asLine(piece.bytes));
        }
      }
    }
    return filtered;
  }

  /** Whether this is a reply that the server logged, or one whose logged copy the client already has. */
  #isCopy({ messages, glued }: Piece & { kind: "frame" }): boolean {
    const { id, method } = messages[0]!;
    if (method !== undefined) return false;
    if (!this.#requests.has(id)) return this.#freed.delete(id) || glued;
    if (glued) this.#freed.add(id);
    return false;
  }

  #repairFrame({ bytes, messages }: Piece & { kind: "frame" }): Buffer {
    const changed = messages.filter((message) => this.#repairMessage(message)).length > 0;
    if (changed) return Buffer.from(JSON.stringify(/^\s*\[/.test(bytes.toString()) ? messages : messages[0]));
    if (isUtf8(bytes)) return bytes;
    this.#log("repaired a frame: It has bytes that are not UTF-8");
    return Buffer.from(bytes.toString());
  }

  /** Changes the message in place, and says whether it did. */
  #repairMessage(message: JsonObject): boolean {
    const request = message.method === undefined ? this.#requests.get(message.id) : undefined;
    if (!request) return false;
    this.#requests.delete(message.id);
    if (message.error != null || nestsDeeperThan(message, MAX_NESTING)) return false;
    if (request.method === "tools/list") return this.#repairList(message.result, request.modern);
    if (request.method !== "tools/call") return false;
    const outputSchema = this.#withOutputSchema.has(request.tool);
    const repaired = repairResult(message.result, { ...request, outputSchema, textOnly: this.#options.textOnly });
    if (!repaired) return false;
    for (const fault of repaired.faults) this.#log(`repaired a result of ${request.tool}: ${fault}`);
    message.result = repaired.result;
    delete message.error;
    return true;
  }

  #repairList(result: unknown, modern: boolean): boolean {
    let changed = false;
    for (const tool of arrayOf(valueAt(result, "tools")).filter(isRecord)) {
      for (const fault of repairTool(tool, modern)) {
        this.#log(`repaired the listing of ${String(tool.name)}: ${fault}`);
        changed = true;
      }
      if (tool.outputSchema) this.#withOutputSchema.add(tool.name);
      else this.#withOutputSchema.delete(tool.name);
    }
    return changed;
  }

  #log(message: string): void {
    if (this.#logged.has(message) || this.#logged.size >= MAX_LOGGED_REPAIRS) return;
    this.#logged.add(message);
    this.#options.log(message);
  }
}

function asLine(bytes: Buffer): Buffer {
  return bytes.at(-1) === LINE_FEED[0] ? bytes : Buffer.concat([bytes, LINE_FEED]);
}
