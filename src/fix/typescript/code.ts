import type { Style } from "./style.ts";

/** Stands for the existing expression that new code is put around. */
export const HOLE = { hole: true } as const;

/** New code before it is laid out. */
export type Code = string | typeof HOLE | Quoted | List | readonly Code[];

interface Quoted {
  readonly quoted: string;
}

/** An object or array: on one line if it fits, else with one item a line. */
export interface List {
  readonly brackets: "{}" | "[]";
  readonly items: readonly Code[];
}

export function quoted(text: string): Code {
  return { quoted: text };
}

export function object(...items: Code[]): List {
  return { brackets: "{}", items };
}

export function array(...items: Code[]): List {
  return { brackets: "[]", items };
}

export function field(name: string, value: Code): Code {
  return [name, ": ", value];
}

export function isObject(code: Code): code is List {
  return typeof code === "object" && "brackets" in code && code.brackets === "{}";
}

/** Where code is to stand. */
export interface Place {
  readonly style: Style;
  /** The indentation of its first line. */
  readonly indent: string;
  readonly column: number;
  /** The text of the hole. */
  readonly hole?: string;
}

export interface Layout {
  /** All of the text, if there is no hole. */
  readonly before: string;
  /** The text after the hole, and the indentation of the line on which the hole starts. */
  readonly after?: { readonly text: string; readonly indent: string };
}

export function layOut(code: Code, { style, hole = "", ...start }: Place): Layout {
  let text = "";
  let column = start.column;
  let split: { offset: number; indent: string } | undefined;

  const write = (piece: string): void => {
    text += piece;
    column += piece.length;
  };
  const breakLine = (indent: string): void => {
    text += style.newline + indent;
    column = indent.length;
  };
  const print = (part: Code, indent: string): void => {
    if (typeof part !== "string" && "hole" in part) {
      split = { offset: text.length, indent };
      column += hole.length;
    } else if (typeof part === "string" || "quoted" in part) {
      write(oneLine(part, style));
    } else if ("items" in part) {
      const flat = oneLine(part, style, hole);
      // The last column is kept for the comma or semicolon that follows.
      if (part.items.length === 0 || (!flat.includes("\n") && column + flat.length < style.width)) {
        return print(flatten(part, style), indent);
      }
      write(part.brackets[0]!);
      for (const [index, item] of part.items.entries()) {
        breakLine(indent + style.indent);
        print(item, indent + style.indent);
        if (style.trailingComma || index < part.items.length - 1) write(",");
      }
      breakLine(indent);
      write(part.brackets[1]!);
    } else {
      for (const each of part) print(each, indent);
    }
  };
  print(code, start.indent);

  if (!split) return { before: text };
  return { before: text.slice(0, split.offset), after: { text: text.slice(split.offset), indent: split.indent } };
}

export function oneLine(code: Code, style: Style, hole = ""): string {
  if (typeof code === "string") return code;
  if ("hole" in code) return hole;
  if ("quoted" in code) return stringLiteral(code.quoted, style.quote);
  return ("items" in code ? flatten(code, style) : code).map((part) => oneLine(part, style, hole)).join("");
}

function flatten({ brackets, items }: List, style: Style): Code[] {
  const padding = brackets === "{}" && items.length > 0 ? style.bracePadding : "";
  return [brackets[0] + padding, ...items.map((item, index) => [index > 0 ? ", " : "", item]), padding + brackets[1]];
}

/** Takes the other kind of quote where that saves an escape, as formatters do. */
function stringLiteral(text: string, preferred: string): string {
  const other = preferred === '"' ? "'" : '"';
  return inQuotes(text, text.includes(preferred) && !text.includes(other) ? other : preferred);
}

export function inQuotes(text: string, quote: string): string {
  const escaped = JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\./g, (escape) => (escape === '\\"' ? '"' : escape))
    .replaceAll(quote, `\\${quote}`);
  return quote + (quote === "`" ? escaped.replaceAll("${", "\\${") : escaped) + quote;
}
