import type { FixPlan } from "../fix/index.ts";
import type { Project } from "../project/project.ts";
import type { Scan } from "./scan.ts";

export interface FixOptions {
  /** Also make the fixes that may change a valid reply. */
  readonly unsafe?: boolean;
  /** Work the fixes out, and write nothing. */
  readonly dryRun?: boolean;
}

/** Fixes the findings of a scan. `rescan` makes the same scan of a project with changed texts. */
export async function fixScan(
  scan: Scan,
  rescan: (project: Project) => Promise<Scan>,
  { unsafe, dryRun }: FixOptions,
): Promise<FixPlan<Scan>> {
  const { project } = scan;
  const { applyFixes, planFixes } = await import("../fix/index.ts");
  return (dryRun ? planFixes : applyFixes)({
    targets: project.targets,
    covers: (file) => project.covers(file),
    sources: project.sources,
    scan,
    rescan: (sources) => rescan({ ...project, sources }),
    unsafe,
  });
}
