// BENCH_FLEET names a folder of real projects, which then stands in for the generated fleets.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { generateServer } from "../support/generate.js";
import { codemod, peakMemory, timeInTurns } from "../support/measure.js";

const SHARDS = 3;

export default async function benchmark(scratch) {
  const { BENCH_FLEET } = process.env;
  if (BENCH_FLEET) return fleetRows(checkedAudit(BENCH_FLEET, scratch));
  const [small, large] = [50, 500].map((servers) => {
    const cwd = join(scratch, `fleet-${servers}`);
    for (let seed = 1; seed <= servers; seed++) generateServer(join(cwd, `server-${seed}`), { lines: 600, seed });
    const job = checkedAudit(cwd, scratch);
    assert.deepEqual([job.servers, job.broken], [servers, servers], "each generated server has a fault");
    return job;
  });
  const [value, base] = timeInTurns([large, small]);
  return [
    ...(await fleetRows(small)),
    { work: "audit, 500 servers", value, against: "50 servers", base, target: 10 },
    await memoryRow(large),
  ];
}

/** The job that audits a folder, once its merged shards are seen to equal the single run. */
function checkedAudit(cwd, scratch) {
  const write = (name, ...args) => {
    const file = join(scratch, `${name}.json`);
    const [node, ...words] = codemod("audit", ...args, "--format", "json", "--output", file);
    const { status, stderr } = spawnSync(node, words, { cwd, encoding: "utf8" });
    assert.ok(status === 0 || status === 1, stderr);
    return file;
  };
  const shards = Array.from({ length: SHARDS }, (_, index) => write(index, "--shard", `${index + 1}/${SHARDS}`));
  const [single, merged] = [write("single"), write("merged", ...shards)].map((file) => readFileSync(file, "utf8"));
  assert.ok(single === merged, "the merged shards differ from the single run");
  const { servers } = JSON.parse(single);
  const broken = servers.filter(({ findings }) => findings.some(({ when }) => when === "now")).length;
  return { cwd, command: codemod("audit"), servers: servers.length, broken };
}

async function fleetRows(job) {
  const scans = readdirSync(job.cwd, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => ({ cwd: job.cwd, command: codemod(name), exits: [0, 1, 2] }));
  const [value, ...each] = timeInTurns([job, ...scans]);
  const base = each.reduce((sum, seconds) => sum + seconds, 0);
  return [
    { work: `audit, ${job.servers} servers`, value, against: `${scans.length} scans, one by one`, base, target: 1 },
    await memoryRow(job),
  ];
}

async function memoryRow(job) {
  const value = await peakMemory(job);
  return { work: `memory, audit of ${job.servers} servers`, value, unit: "MB", against: "1 GB", base: 1024, target: 1 };
}
