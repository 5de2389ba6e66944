import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { causeOf, UserError } from "../model/user-error.ts";
import { configFinder } from "./config.ts";
import { discover, type Target } from "./discover.ts";
import { Packages } from "./packages.ts";
import type { Project } from "./project.ts";
import { Sources } from "./sources.ts";
import { Workspaces } from "./workspace.ts";

/** Finds the files, packages and config around some paths. Throws a `UserError` for a bad path or config. */
export function loadProject(paths: readonly string[], cwd: string = process.cwd()): Project {
  const targets = (paths.length > 0 ? paths : ["."]).map((path) => targetOf(path, cwd));
  const configOf = configFinder(cwd);
  const packages = new Packages();
  const workspaces = new Workspaces(packages);
  for (const { path } of targets) configOf(path);
  const { files, covered, packageDirs, unreadable } = discover(targets, packages, workspaces);
  packages.unreadable.push(...unreadable);

  return {
    targets: targets.map(({ path }) => path),
    files,
    sources: new Sources(),
    unreadable: packages.unreadable,
    covers: (file) => covered.has(file) && !configOf(file).ignored.has(file),
    configOf,
    packageOf: packages.around,
    workspacePackage: (name, from) =>
      workspaces.named(name, packages.around(from)) ??
      [...packageDirs].map((dir) => packages.at(dir)).find(({ manifest }) => manifest.name === name),
  };
}

export function targetOf(written: string, cwd: string): Target {
  try {
    // Node resolves a file's imports from where it really lies, so the analysis does too.
    const path = realpathSync.native(resolve(cwd, written));
    const stats = statSync(path);
    if (!stats.isFile() && !stats.isDirectory()) throw new Error("it is neither a file nor a folder");
    accessSync(path, constants.R_OK);
    return { path, isFile: stats.isFile() };
  } catch (error) {
    throw new UserError(`cannot read ${written}: ${causeOf(error)}`);
  }
}
