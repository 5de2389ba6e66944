import type { Project } from "../project/project.ts";

/** Below this, a scan is over before the optimiser starts, and changing a flag only costs time. */
const FEWEST_FILES = 8;

/**
 * Node 20 optimises code so early that a scan spends more on compiling than it gains. Later versions have a cheaper
 * tier between, and no such flag.
 */
export function tuneForShortRun({ files }: Project): void {
  if (files.length >= FEWEST_FILES && process.versions.node.startsWith("20."))
    process.getBuiltinModule("node:v8").setFlagsFromString("--interrupt-budget=500000");
}
