import { realpathSync, statSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import type { Server } from "../../model/server.ts";
import type { Project } from "../../project/project.ts";
import type { Launch } from "../target.ts";

/** Says so when a command runs build output that is older than the server's source. */
export function staleBuildNote(launch: Launch, server: Server, project: Project): string | undefined {
  const { dir, manifest } = project.packageOf(server.entry);
  const named = scriptsIn([launch.command, ...launch.args], launch.cwd);
  const declared = Object.entries(manifest.scripts ?? {}).flatMap(([name, line]) =>
    launch.args.includes(name) ? line.split(/\s+/) : [],
  );
  const published = [
    manifest.main,
    ...(typeof manifest.bin === "string" ? [manifest.bin] : Object.values(manifest.bin ?? {})),
  ];
  const [script] = [
    ...named,
    ...scriptsIn(declared, dir),
    ...scriptsIn(
      published.flatMap((path) => path ?? []),
      dir,
    ),
  ];
  if (!script || script === server.entry) return undefined;
  // A hand-written launcher in `bin` says nothing by its own age.
  const builds = project.files.includes(script) ? scriptsIn([manifest.main ?? ""], dir) : [script];
  const build = builds.find((file) => !project.files.includes(file));
  if (!build) return undefined;
  const builtAt = modified(build);
  const newer = project.files.find((file) => file.startsWith(dir + sep) && modified(file) > builtAt);
  if (!newer) return undefined;
  return `The build is stale: ${relative(dir, build)} is older than ${relative(dir, newer)}. Build again, or give no command to run the source.`;
}

function scriptsIn(words: readonly string[], cwd: string): string[] {
  return words.flatMap((word) => {
    const path = resolve(cwd, word);
    return /\.([cm]?[jt]sx?|py)$/.test(word) && modified(path) > 0 ? [realpathSync(path)] : [];
  });
}

function modified(file: string): number {
  try {
    return statSync(file).mtimeMs;
  } catch {
    return 0;
  }
}
