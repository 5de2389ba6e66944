import type { Report } from "./report/report.ts";
import { check } from "./scan/check.ts";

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
  return (await check(paths, options)).report();
}

/** Finds the faults under some paths and repairs them. */
export async function fix(paths: readonly string[] = [], options: FixOptions = {}): Promise<FixResult> {
  const checked = await check(paths, options);
  const plan = await checked.fix(options);
  const { patchOf } = await import("./fix/index.ts");
  return { report: checked.report(plan), patch: patchOf(plan.changes, checked.cwd) };
}
