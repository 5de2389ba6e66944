import { createHash } from "node:crypto";
import { UserError } from "../model/user-error.ts";
import { relativePath } from "../project/paths.ts";
import type { FleetProject } from "./fleet.ts";
import type { AuditReport, Shard } from "./report.ts";

export function parseShard(text: string): Omit<Shard, "fleet"> {
  const [index = 0, count = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > count) throw new UserError(`--shard takes I/N with I from 1 to N, not "${text}"`);
  return { index, count };
}

/** Deals the projects out in the order of their paths, which is the same in every job that has the same fleet. */
export function takeShard(
  projects: readonly FleetProject[],
  { index, count }: Omit<Shard, "fleet">,
  cwd: string,
): { shard: Shard; projects: FleetProject[] } {
  const paths = projects.map(({ path }) => relativePath(cwd, path));
  const fleet = createHash("sha256").update(JSON.stringify(paths)).digest("hex").slice(0, 16);
  return { shard: { index, count, fleet }, projects: projects.filter((_, place) => place % count === index - 1) };
}

/** Refuses shards that would merge into a report with servers missing. */
export function checkShards(reports: readonly AuditReport[]): void {
  const shards = reports.flatMap(({ shard }) => shard ?? []);
  for (const { count, fleet } of shards) {
    const present = new Set(
      shards.filter((other) => other.fleet === fleet && other.count === count).map(({ index }) => index),
    );
    if (present.size === count) continue;
    let missing = 1;
    while (present.has(missing)) missing++;
    const mixed =
      present.size < shards.length && shards.some((other) => other.fleet !== fleet || other.count !== count);
    throw new UserError(
      `the report of shard ${missing}/${count} is missing${mixed ? "; the reports given come from different lists of projects, or different splits" : ""}`,
    );
  }
}
