import { join } from "node:path";
import { timeInTurns } from "../support/measure.js";
import { installEslint } from "../support/peers.js";
import { scanJob } from "../support/scan-job.js";

export default function scanBesideEslint(scratch) {
  const eslintJob = installEslint(join(scratch, "eslint"));
  return [200, 8000, 30_000].map((lines) => {
    const scan = scanJob(scratch, { lines });
    const [value, base] = timeInTurns([scan, eslintJob(scan.cwd)]);
    return { work: `scan, ${scan.label}`, value, against: "type-aware ESLint", base, target: 0.1 };
  });
}
