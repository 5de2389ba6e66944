import { resolve } from "node:path";
import { sentencesOf } from "./ci.ts";
import { count } from "./count.ts";
import { codeBlock, inlineCode, markdownMessage, withoutLogCommands } from "./markdown-text.ts";
import { printable } from "./printable.ts";
import type { Report, ReportedFinding, ReportedNote } from "./report.ts";
import type { Places } from "./to-report.ts";

const MAX_EXCERPT_LINES = 5;
const MAX_EXCERPT_WIDTH = 200;

/** A page for a job summary, an issue or a comment. */
export function renderMarkdown(report: Report, places: Places): string {
  const { findings, gaps, servers } = report;
  const blocks = ["## mcp-codemod", servers?.length === 0 ? "No MCP server found." : `${tally(findings)}.`];
  for (const finding of findings) {
    const { rule, file, line } = finding;
    blocks.push(
      `### ${inlineCode(rule)}${file === undefined ? "" : ` at ${inlineCode(`${file}:${line}`)}`}`,
      ...explanationOf(finding),
      ...excerptOf(finding, places),
    );
  }
  if (gaps.length > 0) blocks.push("### Not followed", noteList(gaps));
  return `${blocks.join("\n\n")}\n`;
}

/** Such as "2 errors and 1 warning". */
export function tally(findings: readonly ReportedFinding[], adjective = ""): string {
  const counts = ["error", "warning"].flatMap((severity) => {
    const { length } = findings.filter((finding) => finding.severity === severity);
    return length === 0 ? [] : count(length, adjective + severity);
  });
  return counts.join(" and ") || "No findings";
}

/** The paragraphs that say what is wrong, how the code gets there and what to do. */
export function explanationOf(finding: ReportedFinding): string[] {
  const { severity, confidence, live, related } = finding;
  const sentences = sentencesOf(finding).map(markdownMessage);
  const label = [severity === "error" ? "Error" : "Warning", confidence === "low" && "low confidence", live];
  return [
    `**${label.filter(Boolean).join(", ")}:** ${sentences.slice(0, -1).join(" ")}`,
    ...(related.length > 0 ? [noteList(related)] : []),
    ...sentences.slice(-1),
  ];
}

function noteList(notes: readonly ReportedNote[]): string {
  return notes
    .map(({ file, line, message }) => `- ${inlineCode(`${file}:${line}`)} ${markdownMessage(message)}`)
    .join("\n");
}

/** Each line starts with its number, so that none can start with a workflow command when the page goes to a log. */
function excerptOf({ file, line, endLine }: ReportedFinding, { sources, cwd }: Places): string[] {
  if (file === undefined || line === undefined) return [];
  const path = resolve(cwd, file);
  const last = Math.min(endLine ?? line, line + MAX_EXCERPT_LINES - 1);
  const lines: string[] = [];
  for (let number = line; number <= last; number++) {
    const start = sources.offset(path, { line: number, column: 1 });
    const [code = ""] = sources
      .read(path)
      .text.slice(start, start + MAX_EXCERPT_WIDTH)
      .split(/[\r\n]/, 1);
    lines.push(`${String(number).padStart(String(last).length)} | ${withoutLogCommands(printable(code))}`);
  }
  return [codeBlock(lines, "text")];
}
