import { chooseFormat } from "../report/choose-format.ts";
import type { AuditReport } from "./report.ts";

export type AuditRenderer = (report: AuditReport, colour: boolean) => string;

const formats = new Map<string, () => Promise<AuditRenderer>>([
  ["text", async () => (await import("./text.ts")).renderText],
  ["json", () => Promise.resolve((report) => `${JSON.stringify(report, null, 2)}\n`)],
  ["markdown", async () => (await import("./markdown.ts")).renderMarkdown],
  ["html", async () => (await import("./page/page.ts")).renderPage],
  ["csv", async () => (await import("./csv.ts")).renderCsv],
]);

export function loadAuditRenderer(format = "text"): Promise<AuditRenderer> {
  return chooseFormat(formats, format);
}
