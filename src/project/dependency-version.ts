import { createRequire } from "node:module";
import { join } from "node:path";
import type Semver from "semver";
import type { Declaration } from "../model/server.ts";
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
  const rangeIn = (dir: string): unknown => declaredDependencies(packages.at(dir).manifest)[name];
  const range = firstOf(dirs, rangeIn);
  const versionIn = (dir: string): unknown => {
    const version =
      jsonAt(readOptional(join(dir, "node_modules", name, "package.json")), "version") ??
      lockfileIn(dir)?.({ name, range, importer: relativePath(dir, packageDir) });
    // What lies around a package may be there for another one, or for mcp-codemod itself.
    return typeof version === "string" && rangeIn(dir) !== range && rulesOut(range, version) ? undefined : version;
  };
  return firstOf(dirs, versionIn) ?? (range === undefined ? undefined : newestInRange(name, range));
}

function rulesOut(range: string | undefined, version: string): boolean {
  if (range === undefined) return false;
  const semver = loadSemver();
  return semver.validRange(range) !== null && !semver.satisfies(version, range, { includePrerelease: true });
}

/** A range that is not semver, such as `catalog:`, is settled elsewhere and counts as allowing no change. */
export function declarationOf(
  name: string,
  packageDir: string,
  packages: { at(dir: string): Package },
): Declaration | undefined {
  for (const dir of ancestors(packageDir)) {
    const range = declaredDependencies(packages.at(dir).manifest)[name];
    if (typeof range !== "string") continue;
    const file = join(dir, "package.json");
    const entries = (readOptional(file) ?? "").matchAll(/"([^"]+)"\s*:\s*"([^"]*)"/g);
    const { index: start = 0, 0: entry = "" } =
      [...entries].find(([, key, value]) => key === name && value === range) ?? {};
    const allows = (version: string): boolean => loadSemver().satisfies(version, range === "latest" ? "*" : range);
    return { at: { file, start, end: start + entry.length }, range, allows };
  }
  return undefined;
}

/** Required late: a scan of a package with its own dependencies installed never needs it. */
function loadSemver(): typeof Semver {
  return createRequire(import.meta.url)("semver") as typeof Semver;
}

function firstOf(dirs: readonly string[], find: (dir: string) => unknown): string | undefined {
  for (const dir of dirs) {
    const found = find(dir);
    if (typeof found === "string") return found;
  }
  return undefined;
}

function newestInRange(name: string, specifier: string): string | undefined {
  const [, realName = name, written = specifier] = /^npm:(@?[^@]+)@(.*)$/.exec(specifier) ?? [];
  return newestAllowed(newestReleases.get(realName) ?? [], written === "latest" ? "*" : written);
}

/** The newest of the known releases that a range allows, or else the oldest version that it does. */
export function newestAllowed(releases: readonly string[], written: string): string | undefined {
  const semver = loadSemver();
  const range = semver.validRange(written);
  if (range === null) return undefined;
  return semver.maxSatisfying(releases, range) ?? (range === "*" ? undefined : semver.minVersion(range)?.version);
}
