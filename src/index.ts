import { realpathSync } from "node:fs";
import { loadProject } from "./project/load.ts";
import { toFixReport } from "./report/fix-report.ts";
import type { Report } from "./report/report.ts";
import { toReport } from "./report/to-report.ts";
import { fixRequest } from "./scan/fix-request.ts";
import { scanProject } from "./scan/scan.ts";

export { UserError } from "./model/user-error.ts";
export type {
  Report,
  ReportedFinding,
  ReportedGap,
  ReportedNote,
  ReportedServer,
  ReportedTool,
} from "./report/report.ts";

export interface ScanOptions {
  /** Where paths start, in the arguments and in the report. The default is the process's working directory. */
  readonly cwd?: string;
  /** Also report, and fix, low-confidence findings. */
  readonly strict?: boolean;
  /** The ids of the rules to run; all by default. */
  readonly rules?: readonly string[];
}

export interface FixOptions extends ScanOptions {
  /** Also make the fixes that may change a valid reply. */
  readonly unsafe?: boolean;
  /** Write nothing. The result still tells what would change. */
  readonly dryRun?: boolean;
}

export interface FixResult {
  /** `findings` are the faults that are left, `fixed` the others. */
  readonly report: Report;
  /** The changes, as a patch for `git apply`. */
  readonly patch: string;
}

/** Finds the faults under some paths. Rejects with a `UserError` for a bad path, rule or config. */
export async function scan(paths: readonly string[] = [], options: ScanOptions = {}): Promise<Report> {
  const cwd = realpathSync.native(options.cwd ?? ".");
  return toReport(await scanProject(loadProject(paths, cwd), options), cwd);
}

/** Finds the faults under some paths and repairs them. */
export async function fix(paths: readonly string[] = [], options: FixOptions = {}): Promise<FixResult> {
  const cwd = realpathSync.native(options.cwd ?? ".");
  const before = await scanProject(loadProject(paths, cwd), options);
  const { applyFixes, patchOf, planFixes } = await import("./fix/index.ts");
  const plan = await (options.dryRun ? planFixes : applyFixes)(fixRequest(before, options));
  return { report: toFixReport(before, plan, cwd), patch: patchOf(plan.changes, cwd) };
}
