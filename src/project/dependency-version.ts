import { createRequire } from "node:module";
import { join } from "node:path";
import type Semver from "semver";
import { jsonAt } from "./json.ts";
import type { Lockfile } from "./lockfiles.ts";
import { ancestors, readOptional, relativePath } from "./paths.ts";
import type { Manifest, Package } from "./project.ts";

/** The newest release of each major line of the packages whose behaviour depends on their version. */
const newestReleases = new Map([
  ["@modelcontextprotocol/sdk", ["0.7.0", "1.32.3"]],
  ["@modelcontextprotocol/server", ["2.6.0"]],
  ["dotenv", ["16.6.1", "17.4.2"]],
  ["zod", ["3.25.76", "4.6.7"]],
  ["zod-to-json-schema", ["3.25.2"]],
]);

export function declaredDependencies(manifest: Manifest): Record<string, unknown> {
  return {
    ...manifest.peerDependencies,
    ...manifest.devDependencies,
    ...manifest.optionalDependencies,
    ...manifest.dependencies,
  };
}

/** The version of a dependency as seen from a package: installed, else locked, else what its range would install. */
export function dependencyVersion(
  name: string,
  packageDir: string,
  packages: { at(dir: string): Package },
  lockfileIn: (dir: string) => Lockfile | undefined,
): string | undefined {
  const dirs = [...ancestors(packageDir)];
  const range = firstOf(dirs, (dir) => declaredDependencies(packages.at(dir).manifest)[name]);
  return (
    firstOf(dirs, (dir) => jsonAt(readOptional(join(dir, "node_modules", name, "package.json")), "version")) ??
    firstOf(dirs, (dir) => lockfileIn(dir)?.({ name, range, importer: relativePath(dir, packageDir) })) ??
    (range === undefined ? undefined : newestInRange(name, range))
  );
}

function firstOf(dirs: readonly string[], find: (dir: string) => unknown): string | undefined {
  for (const dir of dirs) {
    const found = find(dir);
    if (typeof found === "string") return found;
  }
  return undefined;
}

function newestInRange(name: string, specifier: string): string | undefined {
  // Required late: a project with its dependencies installed never gets here.
  const semver = createRequire(import.meta.url)("semver") as typeof Semver;
  const [, realName = name, written = specifier] = /^npm:(@?[^@]+)@(.*)$/.exec(specifier) ?? [];
  const range = semver.validRange(written === "latest" ? "*" : written);
  if (range === null) return undefined;
  const known = semver.maxSatisfying(newestReleases.get(realName) ?? [], range);
  return known ?? (range === "*" ? undefined : semver.minVersion(range)?.version);
}
