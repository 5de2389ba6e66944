import { timeInTurns } from "../support/measure.js";
import { oxlintJob } from "../support/peers.js";
import { scanJob } from "../support/scan-job.js";

export default function scanBesideOxlint(scratch) {
  return [200, 8000, 30_000].map((lines) => {
    const scan = scanJob(scratch, { lines });
    const [value, base] = timeInTurns([scan, oxlintJob(scan.cwd)]);
    return { work: `scan, ${scan.label}`, value, against: "type-aware oxlint", base, target: 0.5 };
  });
}
