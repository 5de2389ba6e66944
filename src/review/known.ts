import type { Finding } from "../model/finding.ts";
import { relativePath } from "../project/paths.ts";
import { compareFingerprints, type Fingerprint, fingerprintOf } from "../report/fingerprint.ts";
import type { Scan } from "../scan/scan.ts";

export interface FingerprintedFinding extends Fingerprint {
  readonly finding: Finding;
}

/** Findings that are not to be reported. Their files are named from `root`. */
export interface Known {
  readonly root: string;
  readonly findings: readonly Fingerprint[];
  /** The low-confidence ones, which only the count of held-back findings leaves out. */
  readonly heldBack: readonly Fingerprint[];
}

export function fingerprintsOf(findings: readonly Finding[], scan: Scan, root: string): FingerprintedFinding[] {
  const nameOf = (file: string): string => relativePath(root, file);
  return findings.map((finding) => ({ ...fingerprintOf(finding, scan.project.sources, nameOf), finding }));
}

/** Keeps the findings that none of the lists has. */
export function withoutKnown(scan: Scan, ...lists: readonly Known[]): Scan {
  const added = (kind: "findings" | "heldBack"): Finding[] => {
    const addedTo = lists.map((known) => {
      const current = fingerprintsOf(scan[kind], scan, known.root);
      return new Set(compareFingerprints(known[kind], current).added.map(({ finding }) => finding));
    });
    return scan[kind].filter((finding) => addedTo.every((set) => set.has(finding)));
  };
  const findings = new Set(added("findings"));
  const known = scan.findings.filter((finding) => !findings.has(finding));
  return { ...scan, findings: [...findings], heldBack: added("heldBack"), known };
}
