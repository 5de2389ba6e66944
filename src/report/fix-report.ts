import type { FixPlan } from "../fix/index.ts";
import type { Scan } from "../scan/scan.ts";
import type { Report } from "./report.ts";
import { reportFinding, toReport } from "./to-report.ts";

/** The report after fixing: the findings that are left, with why their fixes were not made, and those that are gone. */
export function toFixReport(before: Scan, plan: FixPlan<Scan>, cwd: string): Report {
  const report = toReport(plan.scan, cwd);
  const reasons = new Map(plan.declined.map(({ finding, reason }) => [finding, reason]));
  return {
    ...report,
    findings: report.findings.map((finding, index) => {
      const notFixed = reasons.get(plan.scan.findings[index]!);
      return notFixed === undefined ? finding : { ...finding, notFixed };
    }),
    fixed: plan.fixed.map(({ finding }) => reportFinding(finding, { sources: before.project.sources, cwd })),
  };
}
