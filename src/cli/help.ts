import type { Command } from "./command.ts";
import { commands } from "./commands.ts";

/** The help of one command. Without a name it is the program's own, which also lists the others. */
export function helpText(name: string | undefined, summary: string, command: Command): string {
  const options = Object.entries(command.options).map(([option, { value, description }]): Row => [
    value ? `--${option} ${value}` : `--${option}`,
    description,
  ]);
  options.push(["-h, --help", "print this help"]);
  const head = [`${summary}.`, `Usage: mcp-codemod ${name ? `${name} ` : ""}${command.usage}`];
  if (name) return paragraphs([...head, `Options:\n${columns(options)}`]);
  return paragraphs([
    ...head,
    `Options:\n${columns([...options, ["-v, --version", "print the version"]])}`,
    `Commands (each has its own --help):\n${columns([...commands].map(([word, entry]) => [word, entry.summary]))}`,
    "Exit code: 0 when no error is left, 1 when some are, 2 when the job could not be done.",
  ]);
}

type Row = readonly [string, string];

export function columns(rows: readonly Row[]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}

function paragraphs(texts: readonly string[]): string {
  return `${texts.join("\n\n")}\n`;
}
