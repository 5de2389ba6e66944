import type { WriteStream } from "node:tty";
import { printable } from "../report/printable.ts";

const BAR = 20;
const LOG_EVERY_MS = 5000;

/** Shows how far an audit is: one line that is redrawn in a terminal, and a line every few seconds in a log. */
export class Progress {
  readonly #stream: WriteStream;
  readonly #total: number;
  readonly #redraws: boolean;
  #done = 0;
  #loggedAt = performance.now();

  constructor(stream: WriteStream, total: number) {
    this.#stream = stream;
    this.#total = total;
    this.#redraws = stream.isTTY && process.env.TERM !== "dumb" && total > 0;
    if (this.#redraws) this.#draw("");
  }

  advance(path: string): void {
    this.#done++;
    if (this.#redraws) return this.#draw(path);
    if (this.#done === this.#total || performance.now() - this.#loggedAt < LOG_EVERY_MS) return;
    this.#loggedAt = performance.now();
    this.#stream.write(`mcp-codemod: audited ${this.#done} of ${this.#total} projects\n`);
  }

  finish(): void {
    if (this.#redraws) this.#stream.write("\r\x1B[2K");
  }

  #draw(path: string): void {
    const filled = Math.round((BAR * this.#done) / this.#total);
    const line = `${"█".repeat(filled)}${"░".repeat(BAR - filled)} ${this.#done}/${this.#total} projects  ${printable(path)}`;
    this.#stream.write(`\r\x1B[2K${line.slice(0, (this.#stream.columns || 80) - 1)}`);
  }
}
