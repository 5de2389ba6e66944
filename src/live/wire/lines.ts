import { MAX_FRAME_BYTES } from "./limits.ts";

const NEWLINE = 0x0a;

/** Stands for a line that passed the limit. It is given once, as soon as that happens, and the line is skipped. */
export const TOO_LONG = Symbol("too long");

/** Cuts a byte stream into lines, each with its line feed, however the bytes were divided into chunks. */
export class LineSplitter {
  readonly #limit: number;
  #held: Buffer[] = [];
  #length = 0;

  constructor(limit: number = MAX_FRAME_BYTES) {
    this.#limit = limit;
  }

  *push(chunk: Buffer): Generator<Buffer | typeof TOO_LONG> {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const part = chunk.subarray(start, newline < 0 ? chunk.length : newline + 1);
      const skipping = this.#length > this.#limit;
      start += part.length;
      this.#length += part.length;
      if (this.#length <= this.#limit) this.#held.push(part);
      else if (!skipping) {
        this.#held = [];
        yield TOO_LONG;
      }
      if (newline < 0) return;
      const line = this.takeRest();
      if (line) yield line;
    }
  }

  /** Hands over the bytes that no line feed has ended yet. */
  takeRest(): Buffer | undefined {
    const held = this.#held;
    this.#held = [];
    this.#length = 0;
    return held.length > 1 ? Buffer.concat(held) : held[0];
  }
}
