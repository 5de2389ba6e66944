import { join, relative } from "node:path";
import type { Project } from "../project/project.ts";
import { stringsIn } from "./path-aliases.ts";
import type { Resolver } from "./resolver.ts";
import type { Units } from "./units.ts";

/** Good enough to choose entry points without parsing every file. A wrong edge costs only time. */
const IMPORTED = /\b(?:from|import|require)\s*\(?\s*["'`]([^"'`\n$]+)["'`]/g;
const SIDE_FOLDER = /(^|[\\/])(scripts?|examples?|demos?|samples?|benchmarks?|evals?|docs|templates?)[\\/]/;
const RUN_BY_SCRIPT = /[\w./@-]+\.[cm]?[jt]s\b/g;

export interface Entry {
  readonly file: string;
  /** A manifest names it as a command. */
  readonly command: boolean;
  /** The marked files that it imports, directly or not. */
  readonly reaches: ReadonlySet<string>;
}

/** The files from which a run can reach marked ones, the likeliest first. */
export function findEntries(
  project: Project,
  files: readonly string[],
  marked: readonly string[],
  units: Units,
  resolver: Resolver,
): Entry[] {
  const importers = new Map<string, string[]>();
  for (const file of files) {
    for (const [, specifier] of units.text(file)?.matchAll(IMPORTED) ?? []) {
      const target = resolver.resolve(specifier!, file);
      if (!target || target === file) continue;
      if (!importers.has(target)) importers.set(target, []);
      importers.get(target)!.push(file);
    }
  }
  const reaches = new Map<string, Set<string>>();
  for (const file of marked) {
    const ancestors = new Set([file]);
    for (const ancestor of ancestors) {
      reaches.set(ancestor, (reaches.get(ancestor) ?? new Set<string>()).add(file));
      for (const importer of importers.get(ancestor) ?? []) ancestors.add(importer);
    }
  }
  const declared = new Map<string, number>();
  for (const { dir, manifest } of new Set([...reaches.keys()].map((file) => project.packageOf(file)))) {
    const started = manifest.scripts?.start?.match(RUN_BY_SCRIPT);
    [manifest.bin, started, [manifest.main, manifest.module, manifest.exports]].forEach((paths, rank) => {
      for (const path of stringsIn(paths)) {
        const file = resolver.sourceOf(join(dir, path));
        if (file && !declared.has(file)) declared.set(file, rank);
      }
    });
  }
  const rank = (file: string): number =>
    declared.get(file) ?? (SIDE_FOLDER.test(relative(project.packageOf(file).dir, file)) ? 4 : 3);
  return [...reaches]
    .filter(([file]) => declared.has(file) || !importers.has(file))
    .sort(([a, fromA], [b, fromB]) => rank(a) - rank(b) || fromB.size - fromA.size || a.localeCompare(b))
    .map(([file, reached]) => ({ file, command: declared.get(file) === 0, reaches: reached }));
}
