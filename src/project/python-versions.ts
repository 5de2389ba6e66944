import { existsSync } from "node:fs";
import { join } from "node:path";
import { globbySync } from "globby";
import type { Declaration } from "../model/server.ts";
import { newestAllowed } from "./dependency-version.ts";
import { ancestors, isCommonGround, readOptional } from "./paths.ts";

/** The newest release of each major line that the rules know of, and those on either side of a change of verdict. */
const newestReleases: Readonly<Record<string, readonly string[]>> = {
  mcp: ["1.9.4", "1.10.0", "1.18.0", "1.19.0", "1.28.1", "2.0.0"],
  fastmcp: ["2.10.0", "2.14.0", "3.1.0"],
};

const ENVIRONMENT_NAMES = [".venv", "venv", "env"];
const LOCKFILES = ["uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"];
const DECLARATIONS = ["pyproject.toml", "requirements.txt", "setup.py", "setup.cfg", "Pipfile"];

/** A package's folder and those above it, as far as the top of its repository. */
export function projectFolders(packageDir: string): string[] {
  const folders = [...ancestors(packageDir)].filter((dir) => dir === packageDir || !isCommonGround(dir));
  const top = folders.findIndex((dir) => existsSync(join(dir, ".git")));
  return top < 0 ? folders : folders.slice(0, top + 1);
}

/** A source file, which may name its own dependencies in a comment at its top. */
interface Script {
  readonly file: string;
  readonly text: string;
}

/**
 * The version of a Python distribution: installed, else locked, else what its requirement would install. `major` is
 * the line that the source is known to be written for.
 */
export function pythonVersion(name: string, packageDir: string, script: Script, major?: number): string | undefined {
  const fits = (version: string | undefined): boolean =>
    version !== undefined && (major === undefined || version.startsWith(`${major}.`));
  const declared = pythonDeclaration(name, packageDir, script);
  for (const dir of declared?.at.file === script.file ? [] : projectFolders(packageDir)) {
    const exact = [installedIn(dir, name), lockedIn(dir, name)].find(fits);
    if (exact) return exact;
  }
  const releases = (newestReleases[name] ?? []).filter(fits);
  const allowed = declared && newestAllowed(releases, toRange(declared.range));
  return fits(allowed) ? allowed : major === undefined ? undefined : releases.at(-1);
}

/** The nearest requirement that names a distribution. */
export function pythonDeclaration(name: string, packageDir: string, script: Script): Declaration | undefined {
  const header = /^# \/\/\/ script\r?\n[^]*?^# \/\/\/\r?$/m.exec(script.text);
  const inline = header && requirementIn(script.file, header[0], name, header.index);
  if (inline) return inline;
  for (const dir of projectFolders(packageDir)) {
    for (const file of DECLARATIONS.map((base) => join(dir, base))) {
      const found = requirementIn(file, readOptional(file) ?? "", name);
      if (found) return found;
    }
  }
  return undefined;
}

/** The virtual environment in a folder. */
export function environmentOf(dir: string): string | undefined {
  return ENVIRONMENT_NAMES.map((name) => join(dir, name)).find((folder) => existsSync(join(folder, "pyvenv.cfg")));
}

function installedIn(dir: string, name: string): string | undefined {
  const cwd = environmentOf(dir);
  const patterns = ["lib/*/site-packages", "Lib/site-packages"].map((folder) => `${folder}/${name}-[0-9]*.dist-info`);
  const [found] = cwd
    ? globbySync(patterns, { cwd, onlyDirectories: true, expandDirectories: false, suppressErrors: true })
    : [];
  return found && /-([^-]+)\.dist-info$/.exec(found)?.[1];
}

function lockedIn(dir: string, name: string): string | undefined {
  const entry = new RegExp(String.raw`^name = "${name}"\s+version = "([^"]+)"`, "m");
  const pipenv = new RegExp(String.raw`"${name}": \{[^}]*"version": "==([^"]+)"`);
  return [
    ...LOCKFILES.map((file) => entry.exec(readOptional(join(dir, file)) ?? "")),
    pipenv.exec(readOptional(join(dir, "Pipfile.lock")) ?? ""),
  ].find(Boolean)?.[1];
}

/** A requirement as PEP 508, Poetry or Pipenv writes it. A bare name may be a mere keyword, so it comes last. */
function requirementIn(file: string, text: string, name: string, offset = 0): Declaration | undefined {
  const clause = String.raw`(?:[<>]=?|[=!~]=)[ \t]*\d[\w.*]*`;
  const named = String.raw`(?<=^[ \t]*|["'])${name}(?:[ \t]*\[[\w, -]*\])?`;
  const patterns = [
    String.raw`${named}[ \t]*\(?(${clause}(?:[ \t]*,[ \t]*${clause})*)\)?`,
    String.raw`^${name}[ \t]*=[ \t]*(?:\{[^}\n]*version[ \t]*=[ \t]*)?"([\d*^~<>=][^"]*)"`,
    String.raw`${named}(?=["']|[ \t]*(?:#|\r?$))()`,
  ];
  // A keyword, or the name of an extra, is no requirement.
  const plain = text.replaceAll(/^(?:keywords[ \t]*=[ \t]*\[[^\]]*|name[ \t]*=.*)/gm, (line) =>
    " ".repeat(line.length),
  );
  const match = patterns.map((pattern) => new RegExp(pattern, "im").exec(plain)).find(Boolean);
  if (!match) return undefined;
  const [written, range = ""] = match;
  const start = offset + match.index;
  const allows = (version: string): boolean => newestAllowed([version], toRange(range)) === version;
  return { at: { file, start, end: start + written.length }, range, allows };
}

function toRange(specifier: string): string {
  const clauses = specifier.split(",").map((clause) => {
    const [, operator = "", version = "*"] = /^\s*([<>=!~^]*)\s*(\d+(?:\.(?:\d+|\*)){0,2})?/.exec(clause)!;
    if (operator === "~=") return (version.split(".").length > 2 ? "~" : "^") + version;
    return operator === "!=" ? "" : operator.replace(/^=+$/, "") + version;
  });
  return clauses.join(" ");
}
