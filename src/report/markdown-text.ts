import { printable } from "./printable.ts";

const ZERO_WIDTH_SPACE = "\u200B";
const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "|": "&vert;" };

/** Text from a source file or a server as one line of Markdown that shows that text and does nothing else. */
export function markdownText(text: string): string {
  return (
    printable(text)
      .trim()
      .replace(/[\\`*_~[\]$]|:(?=\S)|(?<=www)\.|^[-+=#:]|(?<=^\d+)[.)]/gi, "\\$&")
      .replace(/[&<>|]/g, (character) => ENTITIES[character]!)
      // GitHub finds mentions and issue numbers after rendering, so no escape stops them.
      .replace(/@|#(?=\d)/g, `$&${ZERO_WIDTH_SPACE}`)
  );
}

/** Like `markdownText`, but keeps the `code spans` that our messages use. */
export function markdownMessage(message: string): string {
  return printable(message)
    .trim()
    .split(/(?<![^ (])`([^`]+)`(?![^ ).,:;'])/)
    .map((part, index) => (index % 2 ? inlineCode(part) : part.replace(/\S(?:.*\S)?/, markdownText)))
    .join("");
}

/** In a table cell, put a backslash before each `|` of the result. */
export function inlineCode(text: string): string {
  const code = withoutLogCommands(printable(text));
  const ticks = backticks(code, 1);
  const padding = /^[` ]|[` ]$|^$/.test(code) ? " " : "";
  return ticks + padding + code + padding + ticks;
}

/** The lines exactly as given, in a fence that none of them can close. */
export function codeBlock(lines: readonly string[], language: string): string {
  const fence = backticks(lines.join("\n"), 3);
  return [fence + language, ...lines, fence].join("\n");
}

/** The Actions runner obeys `##[command]` anywhere in a line of output. */
export function withoutLogCommands(text: string): string {
  return text.replaceAll("##[", `##${ZERO_WIDTH_SPACE}[`);
}

function backticks(text: string, least: number): string {
  let length = least;
  for (const [run] of text.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return "`".repeat(length);
}
