import { realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Server } from "../../model/server.ts";
import { relativePath } from "../../project/paths.ts";
import type { Package, Project } from "../../project/project.ts";
import type { Launch } from "../target.ts";

/** Says so when a command runs build output, the server's or a workspace package's, that is older than its source. */
export function staleBuildNote(launch: Launch, server: Server, project: Project): string | undefined {
  const own = project.packageOf(server.entry);
  const siblings = Object.keys({ ...own.manifest.dependencies, ...own.manifest.devDependencies }).flatMap(
    (name) => project.workspacePackage(name, server.entry) ?? [],
  );
  const candidates: [Package, string[]][] = [
    [own, filesRun(launch, own, project)],
    ...siblings.map((sibling): [Package, string[]] => [sibling, published(sibling)]),
  ];
  for (const [{ dir }, files] of candidates) {
    const build = files.find((file) => !project.files.includes(file));
    if (!build) continue;
    const builtAt = modified(build);
    const newer = project.files.find((file) => project.packageOf(file).dir === dir && modified(file) > builtAt);
    if (!newer) continue;
    const [old, source] = [build, newer].map((file) => relativePath(own.dir, file));
    return `The build is stale: ${old} is older than ${source}. Build again before you trust this check.`;
  }
  return undefined;
}

/** The script that a command starts and, if that is source, the files that it imports by path, as a launcher does. */
function filesRun({ command, args, cwd }: Launch, own: Package, project: Project): string[] {
  const { scripts = {} } = own.manifest;
  const declared = Object.entries(scripts).flatMap(([name, line]) => (args.includes(name) ? line.split(/\s+/) : []));
  // A runner such as tsx may be named by its path in node_modules.
  const [script] = [...scriptsIn([command, ...args], cwd), ...scriptsIn(declared, own.dir), ...published(own)].filter(
    (file) => !relativePath(own.dir, file).includes("node_modules/"),
  );
  if (!script || !project.files.includes(script)) return script ? [script] : [];
  const imported = project.sources.read(script).text.match(/(?<=(?:from|import|require)[ (]*["'])\.[^"']+/g) ?? [];
  return scriptsIn(imported, dirname(script));
}

function published({ dir, manifest: { main, bin, exports } }: Package): string[] {
  const paths = JSON.stringify([main, bin, exports]).split('"');
  return scriptsIn(paths, dir).filter((file) => !file.endsWith(".d.ts"));
}

function scriptsIn(words: readonly string[], cwd: string): string[] {
  return words.flatMap((word) => {
    const path = resolve(cwd, word);
    const isScript = /\.([cm]?[jt]sx?|py)$/.test(word) && modified(path) > 0;
    return isScript ? [realpathSync(path)] : [];
  });
}

function modified(file: string): number {
  try {
    return statSync(file).mtimeMs;
  } catch {
    return 0;
  }
}
