import { printable } from "./printable.ts";

export interface Frame {
  /** Line numbers with their printable text. The last is the marked line. */
  readonly lines: readonly (readonly [number, string])[];
  /** Where the mark lies under the last line, in terminal cells. */
  readonly indent: number;
  readonly length: number;
}

const WIDTH = 110;
const LEAD = 40;
const wide = /[\p{Emoji_Presentation}\p{Script=Han}\p{Script=Hangul}\u3000-\u30FF\uFF01-\uFF60]/gu;

/** The marked line and the one above it. A long line is cut down to the part around the mark. */
export function codeFrame(lines: readonly string[], line: number, column: number, endColumn = Infinity): Frame {
  const text = lines[line - 1] ?? "";
  const start = column - 1;
  const from = text.length > WIDTH ? Math.max(0, start - LEAD) : 0;
  const to = from + WIDTH;
  const end = Math.min(endColumn - 1, to);
  const before = (from > 0 ? "…" : "") + shown(text.slice(from, start));
  const marked = shown(text.slice(start, end));
  const after = shown(text.slice(end, to)) + (text.length > to ? "…" : "");
  const above = lines[line - 2] ?? "";
  const context = from === 0 && above.length <= WIDTH && above.trim() !== "";
  return {
    lines: [...(context ? [[line - 1, shown(above)] as const] : []), [line, before + marked + after]],
    indent: cells(before),
    length: Math.max(1, cells(marked.trimEnd())),
  };
}

function shown(code: string): string {
  return printable(code.replaceAll("\t", "  "));
}

/** The width of a text in a terminal. */
export function cells(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  return text
    .replace(/\p{Mn}/gu, "")
    .replace(wide, "..")
    .replace(/./gu, ".").length;
}
