import { repositoryPaths, sentencesOf } from "./ci.ts";
import { printable } from "./printable.ts";
import type { Report, ReportedFinding } from "./report.ts";
import type { Places } from "./to-report.ts";

/** Workflow commands, which GitHub Actions shows as annotations. */
export function renderAnnotations({ findings }: Report, { cwd }: Places): string {
  const pathOf = repositoryPaths(cwd);
  return findings.map((finding) => annotation(finding, pathOf)).join("");
}

function annotation(finding: ReportedFinding, pathOf: (file: string) => string): string {
  const { severity, rule, file, line, endLine = line, column, endColumn, related } = finding;
  const properties = {
    file: file && pathOf(file),
    line,
    endLine,
    // GitHub takes columns only within one line.
    ...(endLine === line && { col: column, endColumn }),
    title: `mcp-codemod ${rule}`,
  };
  const listed = Object.entries(properties).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${String(value).replace(/[%:,\p{Cc}]/gu, encodeURIComponent)}`,
  );
  const notes = related.map((note) => printable(`${pathOf(note.file)}:${note.line}: ${note.message}`));
  const message = [...sentencesOf(finding), ...notes].join("\n");
  return `::${severity} ${listed.join(",")}::${message.replace(/[%\n]/g, encodeURIComponent)}\n`;
}
