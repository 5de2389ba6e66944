import { applyEdits, firstIndex } from "../fix/edits.ts";
import type { Edit } from "../model/repair.ts";
import { memoise } from "../project/memoise.ts";
import type { Sources } from "../project/sources.ts";
import type { LineRange } from "./diff.ts";

/** Whole lines, and the lines that are to stand in their place. */
export interface Suggestion extends LineRange {
  readonly lines: readonly string[];
}

/** Files as git and GitHub see them: only LF ends a line. */
export class GitLines {
  readonly #sources: Sources;

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  readonly #startsIn = memoise((file: string): number[] => [
    0,
    ...Array.from(this.#sources.read(file).text.matchAll(/\n(?!$)/g), ({ index }) => index + 1),
  ]);

  rangeOf(file: string, start: number, end: number): LineRange {
    const lineAt = (offset: number): number => firstIndex(this.#startsIn(file), (lineStart) => lineStart > offset);
    return { first: lineAt(start), last: lineAt(end) };
  }

  /** Undefined when no replacement of whole lines of this file is sure to give the same bytes as the edits. */
  suggestionFor(file: string, edits: readonly Edit[]): Suggestion | undefined {
    if (edits.length === 0 || edits.some((edit) => edit.file !== file)) return undefined;
    const { text, bom } = this.#sources.read(file);
    const start = Math.min(...edits.map((edit) => edit.start));
    const range = this.rangeOf(file, start, Math.max(...edits.map((edit) => edit.end)));
    const starts = this.#startsIn(file);
    const before = text.slice(0, starts[range.last]);
    const after = applyEdits(before, edits).slice(starts[range.first - 1]);
    // Markdown cannot carry a BOM, a lone CR or a NUL, nor say whether the file ends with a line end.
    if ((bom && range.first === 1) || /\r(?!\n)/.test(after) || after.includes("\0")) return undefined;
    if (before.endsWith("\n") !== after.endsWith("\n")) return undefined;
    return { ...range, lines: after.replace(/\r?\n$/, "").split(/\r?\n/) };
  }
}
