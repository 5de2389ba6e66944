import { resolve } from "node:path";
import { relativePath } from "../project/paths.ts";
import { count } from "../report/count.ts";
import { Baseline } from "../review/baseline.ts";
import { type Known, withoutKnown } from "../review/known.ts";
import { knownSince } from "../review/since.ts";
import type { Narrowing } from "../scan/check.ts";
import type { Scan, ScanOptions } from "../scan/scan.ts";
import type { Values } from "./command.ts";
import type { scanOptions } from "./commands/scan.ts";
import { warn, writeResult } from "./output.ts";

/** Carries out `--since`, `--baseline` and `--update-baseline`. */
export async function narrowingOf(
  scan: Scan,
  values: Values<typeof scanOptions>,
  options: ScanOptions,
): Promise<Narrowing> {
  const { since, baseline: file, "update-baseline": update = false } = values;
  const known: Known[] = [];
  if (since !== undefined) {
    const base = await knownSince(since, scan, options);
    // The live check may confirm what the base, which is never started, holds back.
    known.push(values.live ? { ...base, findings: [...base.findings, ...base.heldBack] } : base);
  }
  const narrow = (each: Scan): Scan => withoutKnown(each, ...known);
  if (file === undefined) return { narrow };

  let baseline = new Baseline(file, update);
  if (update && scan.servers.length > 0) {
    await writeResult(baseline.updated(scan, options), file);
    warn(`recorded ${count(scan.findings.length, "finding")} in ${file}`);
    baseline = new Baseline(file, false);
  }
  known.push(baseline.known(scan, options));
  const staleBaseline = baseline.stale(scan, options).map((entry) => ({
    rule: entry.rule,
    file: relativePath(process.cwd(), resolve(baseline.root, entry.file)),
    message: entry.message ?? "",
  }));
  for (const stale of staleBaseline) {
    warn(`stale baseline entry: ${stale.rule} in ${stale.file} is gone; --update-baseline drops it`);
  }
  return { narrow, staleBaseline };
}
