import type { FixPlan } from "../../fix/plan.ts";
import type { Project } from "../../project/project.ts";
import type { LiveReport } from "../../report/live-report.ts";
import type { Scan, ScanOptions } from "../../scan/scan.ts";
import { type LiveFlags, readSettings } from "../settings/settings.ts";
import { carryVerdicts, proveFixes } from "./after-fix.ts";
import { keyOf, runLive } from "./live-run.ts";

/** A scan under `--live`. */
export interface LiveScan {
  readonly scan: Scan;
  /** For the scans that the fix engine makes of changed text. */
  readonly options: ScanOptions;
  /** What has been checked so far. */
  report: LiveReport;
  /** Runs the servers again once a plan has been written, and gives the plan with that run's findings. */
  checkAgain(plan: FixPlan<Scan>, narrow?: (scan: Scan) => Scan): Promise<FixPlan<Scan>>;
}

export async function liveScan(
  project: Project,
  options: ScanOptions,
  flags: LiveFlags,
  command: readonly string[],
): Promise<LiveScan> {
  const settings = readSettings(flags, command);
  const before = await runLive(project, options, settings);
  const live: LiveScan = {
    scan: before.scan,
    options: { ...options, amend: carryVerdicts(before), observed: before.wireOnly },
    report: { servers: before.servers },
    async checkAgain(plan, narrow = (scan) => scan) {
      if (plan.changes.length === 0) return plan;
      const after = await runLive({ ...project, sources: plan.sources }, options, settings, before);
      const fixed = plan.fixed.map(({ finding }) => finding);
      live.report = { servers: after.servers, afterFix: proveFixes(fixed, before, after) };
      const scan = narrow(after.scan);
      const left = new Map(scan.findings.map((finding) => [keyOf(finding), finding]));
      const declined = plan.declined.map((entry) => ({
        ...entry,
        finding: left.get(keyOf(entry.finding)) ?? entry.finding,
      }));
      return { ...plan, scan, declined };
    },
  };
  return live;
}
