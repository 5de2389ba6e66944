import { type FixPlan, patchOf } from "../fix/index.ts";
import { toFixReport } from "../report/fix-report.ts";
import type { Scan } from "../scan/scan.ts";
import { warn, writeResult } from "./output.ts";

/** Prints the fixes as a patch. What they leave unrepaired goes to stderr, so that `git apply` can read stdout. */
export async function printPatch(scan: Scan, plan: FixPlan<Scan>, cwd: string, output?: string): Promise<void> {
  await writeResult(patchOf(plan.changes, cwd), output);
  const { findings, gaps } = toFixReport(scan, plan, cwd);
  for (const { file, message } of gaps.filter((gap) => gap.unreadable)) warn(`${file}: ${message}`);
  for (const { file, rule, fix, notFixed } of findings) {
    warn(`${file}: ${rule} is not in the patch: ${notFixed ?? (fix ? "its fix needs --unsafe" : "it has no fix")}`);
  }
}
