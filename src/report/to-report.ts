import type { Finding } from "../model/finding.ts";
import { type Note, type Span, spanKey } from "../model/span.ts";
import { relativePath } from "../project/paths.ts";
import type { Sources } from "../project/sources.ts";
import type { Scan } from "../scan/scan.ts";
import type { Report, ReportedFinding, ReportedNote } from "./report.ts";

/** What turns an offset in a file into the place that a report shows. */
export interface Places {
  readonly sources: Sources;
  readonly cwd: string;
}

export function toReport(scan: Scan, cwd: string = process.cwd()): Report {
  const places = { sources: scan.project.sources, cwd };
  // Servers that share a function register the same tools.
  const tools = new Map(
    scan.servers.flatMap(({ tools }) => tools).map((tool) => [`${tool.name} ${spanKey(tool.at)}`, tool]),
  );
  return {
    version: 1,
    findings: scan.findings.map((finding) => reportFinding(finding, places)),
    tools: [...tools.values()].map(({ name = null, at }) => ({ name, ...placeOf(at, places) })),
    gaps: [
      ...scan.unreadable.map(({ file, reason }) => ({
        file: relativePath(cwd, file),
        line: 1,
        message: reason,
        unreadable: true as const,
      })),
      ...scan.gaps.map((gap) => reportNote(gap, places)),
    ],
    servers: scan.servers.map(({ name = null, at, sdk, transports }) => ({
      name,
      ...placeOf(at, places),
      ...(sdk && { sdk }),
      transports: [...new Set(transports.map(({ kind }) => kind))],
    })),
    heldBack: scan.heldBack.length,
    ignored: scan.ignored.length,
    ...(scan.known && { known: scan.known.length }),
  };
}

export function reportFinding(finding: Finding, places: Places): ReportedFinding {
  const { rule, severity, confidence, at, tools, message, effect, help, related, fix, live } = finding;
  return {
    rule,
    severity,
    confidence,
    ...(at && rangeOf(at, places)),
    ...(tools.length > 0 && { tool: tools[0] }),
    ...(tools.length > 1 && { tools }),
    message,
    ...(effect !== undefined && { effect }),
    help,
    related: related.map((note) => reportNote(note, places)),
    ...(fix && { fix: { safe: fix.safe, description: fix.description } }),
    ...(live && { live: live.status, liveReason: live.reason, evidence: live.evidence }),
  };
}

function reportNote({ at, message }: Note, places: Places): ReportedNote {
  return { ...placeOf(at, places), message };
}

function placeOf({ file, start }: Span, { sources, cwd }: Places): { file: string; line: number } {
  return { file: relativePath(cwd, file), line: sources.position(file, start).line };
}

function rangeOf({ file, start, end }: Span, { sources, cwd }: Places): Partial<ReportedFinding> {
  const last = sources.position(file, end);
  return {
    file: relativePath(cwd, file),
    ...sources.position(file, start),
    endLine: last.line,
    endColumn: last.column,
  };
}
