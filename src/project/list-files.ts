import { readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { globbySync } from "globby";
import type { Analysis } from "../model/server.ts";
import { causeOf } from "../model/user-error.ts";
import { isSource, manifestNames, sourceExtensions } from "./file-kinds.ts";
import { isInside } from "./paths.ts";

export interface Listing {
  readonly files: readonly string[];
  readonly packageDirs: readonly string[];
  /** The folders that could not be listed. */
  readonly unreadable: Analysis["unreadable"];
}

/** How every search walks: never into installed packages, and never along a link, which may loop or lead outside. */
export const walk = {
  ignore: ["**/node_modules/**", "**/site-packages/**", "**/__pycache__/**", "**/__pypackages__/**"],
  followSymbolicLinks: false,
  suppressErrors: true,
};

/** What makes a folder a virtual or a conda environment. */
const environmentMarkers = ["pyvenv.cfg", "conda-meta/history"];

/** The source files and packages under a folder. When git ignores all of them, the folder is meant all the same. */
export function listFiles(dir: string, deep = Infinity): Listing {
  const listing = search(dir, deep, true);
  return listing.files.length > 0 ? listing : search(dir, deep, false);
}

function search(cwd: string, deep: number, gitignore: boolean): Listing {
  const patterns = [
    `**/*.{${sourceExtensions.join(",")}}`,
    `**/{${[...manifestNames, ...environmentMarkers].join(",")}}`,
  ];
  const closed = new Map<string, string>();
  const list = (dir: string, options: { withFileTypes: true }): unknown => {
    try {
      return readdirSync(dir, options);
    } catch (error) {
      closed.set(resolve(dir), `it cannot be read: ${causeOf(error)}`);
      return [];
    }
  };
  const fs = { readdirSync: list as typeof readdirSync };
  const found = globbySync(patterns, { ...walk, cwd, deep, gitignore, expandDirectories: false, fs }).map((path) =>
    join(cwd, path),
  );
  const environments = environmentMarkers
    .map((marker) => join("/", marker))
    .flatMap((end) => found.filter((file) => file.endsWith(end)).map((file) => file.slice(0, -end.length)));
  const own = found.filter((file) => !environments.some((dir) => dir !== cwd && isInside(file, dir)));
  return {
    files: own.filter(isSource),
    packageDirs: own.filter((file) => manifestNames.includes(basename(file))).map((file) => dirname(file)),
    unreadable: Array.from(closed, ([file, reason]) => ({ file, reason })),
  };
}
