import { peakMemory, timeInTurns } from "../support/measure.js";
import { scanJob } from "../support/scan-job.js";

export default async function tenTimesTheInput(scratch) {
  const rows = [];
  for (const { lines, tools } of [
    { lines: 30_000, tools: 200 },
    { lines: 7000, tools: 200 },
  ]) {
    const small = scanJob(scratch, { lines, tools });
    const large = scanJob(scratch, { lines: 10 * lines, tools: 10 * tools });
    const [value, base] = timeInTurns([large, small]);
    rows.push(
      { work: `scan, ${large.label}`, value, against: small.label, base, target: 10 },
      {
        work: `memory, ${large.label}`,
        value: await peakMemory(large),
        unit: "MB",
        against: "1 GB",
        base: 1024,
        target: 1,
      },
    );
  }
  return rows;
}
