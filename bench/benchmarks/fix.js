import { generateServer } from "../support/generate.js";
import { codemod, timeInTurns } from "../support/measure.js";
import { scanJob } from "../support/scan-job.js";

export default function fixBesideScan(scratch) {
  return [200, 8000, 30_000].map((lines) => {
    const scan = scanJob(scratch, { lines });
    const before = () => generateServer(scan.cwd, { lines });
    const fix = { cwd: scan.cwd, command: codemod("--fix", "src"), exits: [0], before };
    const [value, scanned] = timeInTurns([fix, { ...scan, before }]);
    return { work: `--fix, ${scan.label}`, value, against: "the scan plus 0.8 s", base: scanned + 0.8, target: 1 };
  });
}
