import type { Confidence, Severity } from "../model/finding.ts";

/** The JSON report, from which every other format is rendered. Files are relative to the working directory, with "/". */
export interface Report {
  readonly version: 1;
  readonly findings: readonly ReportedFinding[];
  readonly tools: readonly ReportedTool[];
  readonly gaps: readonly ReportedNote[];
}

export interface ReportedFinding {
  readonly rule: string;
  readonly severity: Severity;
  readonly confidence: Confidence;
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
  readonly endLine?: number;
  readonly endColumn?: number;
  readonly tool?: string;
  readonly message: string;
  /** What the client will see. */
  readonly effect?: string;
  readonly help: string;
  readonly related: readonly ReportedNote[];
  readonly fix?: { readonly safe: boolean; readonly description: string };
  readonly live?: "confirmed" | "not-reproduced" | "not-exercised";
}

export interface ReportedTool {
  /** Null when it is only known at run time. */
  readonly name: string | null;
  readonly file?: string;
  readonly line?: number;
}

export interface ReportedNote {
  readonly file: string;
  readonly line: number;
  readonly message: string;
}
