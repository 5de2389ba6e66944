import { join, posix } from "node:path";
import { compareVersions } from "../model/version.ts";
import { escapePattern } from "./escape-pattern.ts";
import { isRecord, jsonAt } from "./json.ts";
import { readOptional } from "./paths.ts";

interface Query {
  readonly name: string;
  /** As the manifest writes it; absent for a dependency of a dependency. */
  readonly range?: string;
  /** The asking package's folder, from the lockfile's: "." or "packages/server". */
  readonly importer: string;
}

/** Tells which version a lockfile holds. */
export type Lockfile = (query: Query) => string | undefined;

const readers: Record<string, (text: string) => Lockfile> = {
  "npm-shrinkwrap.json": npm,
  "package-lock.json": npm,
  "pnpm-lock.yaml": pnpm,
  "yarn.lock": yarn,
  "bun.lock": bun,
};

export function readLockfile(dir: string): Lockfile | undefined {
  for (const [name, read] of Object.entries(readers)) {
    const text = readOptional(join(dir, name));
    if (text !== undefined) return read(text.replaceAll("\r\n", "\n"));
  }
  return undefined;
}

const version = String.raw`(\d+\.\d+\.\d+(?:-[\w.-]+)?)`;

function npm(text: string): Lockfile {
  const lock = jsonAt(text);
  const versionAt = (section: string, key: string): string | undefined => {
    const entry = isRecord(lock) && isRecord(lock[section]) ? lock[section][key] : undefined;
    return isRecord(entry) && typeof entry.version === "string" ? entry.version : undefined;
  };
  return ({ name, importer }) =>
    versionAt("packages", posix.join(importer, "node_modules", name)) ??
    versionAt("packages", `node_modules/${name}`) ??
    versionAt("dependencies", name);
}

function pnpm(text: string): Lockfile {
  return ({ name, importer }) => {
    const section = new RegExp(String.raw`^  '?${escapePattern(importer)}'?:\n((?: {4}.*\n|\n)*)`, "m").exec(text)?.[1];
    const direct = new RegExp(
      String.raw`^ +'?${escapePattern(name)}'?:\n +specifier:.*\n +version: (?:\S+?@)??${version}`,
      "m",
    );
    return direct.exec(section ?? text)?.[1] ?? newest(text, String.raw`^  '?/?${escapePattern(name)}[@/]${version}`);
  };
}

function yarn(text: string): Lockfile {
  const entry = (descriptor: string): string => String.raw`^(?:\S.*, )?"?${descriptor}.*\n +version:? "?${version}`;
  return ({ name, range = "" }) =>
    newest(text, entry(`${escapePattern(name)}@(?:npm:)?${escapePattern(range)}(?=[",:])`)) ??
    newest(text, entry(`${escapePattern(name)}@`));
}

function bun(text: string): Lockfile {
  const versionAt = (key: string): string | undefined =>
    newest(text, String.raw`^\s*"${escapePattern(key)}": \["@?[^"@]+@${version}`);
  return ({ name, importer }) => {
    // A version that only one workspace package uses is filed under that package's name.
    const owner = new RegExp(String.raw`"${escapePattern(importer)}": \{\s*"name": "([^"]+)"`).exec(text)?.[1];
    return (owner === undefined ? undefined : versionAt(`${owner}/${name}`)) ?? versionAt(name);
  };
}

function newest(text: string, pattern: string): string | undefined {
  return Array.from(text.matchAll(new RegExp(pattern, "gm")), (match) => match[1]!)
    .sort(compareVersions)
    .at(-1);
}
