import { printable } from "./printable.ts";
import type { Report } from "./report.ts";

export function renderText(report: Report): string {
  return report.findings
    .map(({ file, line, rule, message }) => `${printable(`${file}:${line} ${rule} ${message}`)}\n`)
    .join("");
}
