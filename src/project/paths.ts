import { readFileSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, relative, sep } from "node:path";

/** A folder, then each folder above it. */
export function* ancestors(dir: string): Generator<string> {
  for (let current = dir, previous; current !== previous; previous = current, current = dirname(current)) yield current;
}

/** Whether `path` is `dir` or lies under it. Both are absolute and normalised. */
export function isInside(path: string, dir: string): boolean {
  return path === dir || path.startsWith(dir.endsWith(sep) ? dir : dir + sep);
}

/** The path as reports show it: relative, with "/". */
export function relativePath(from: string, path: string): string {
  return relative(from, path).replaceAll(sep, "/") || ".";
}

/** A folder that holds unrelated things, so a stray manifest in it does not make it a project. */
export function isCommonGround(dir: string): boolean {
  return dir === homedir() || dir === tmpdir() || dir === dirname(dir);
}

/** The text of a file that a project may or may not have. */
export function readOptional(file: string): string | undefined {
  try {
    return new TextDecoder().decode(readFileSync(file));
  } catch {
    return undefined;
  }
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
