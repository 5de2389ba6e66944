import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { PythonStart, Server } from "../../model/server.ts";
import { environmentOf, projectFolders } from "../../project/python-versions.ts";
import type { Launcher } from "./launch.ts";

const WINDOWS = process.platform === "win32";

/** The source runs as it is, so the project itself need not be installed; its dependencies must be. */
export const pythonCommand: Launcher = (server) => ({
  command: interpreterFor(server.packageDir),
  args: argumentsFor(server, server.start!),
});

/** That of the project's own virtual environment, or else the one on `PATH`, which an active environment leads. */
function interpreterFor(packageDir: string): string {
  const candidates = projectFolders(packageDir)
    .flatMap((dir) => environmentOf(dir) ?? [])
    .map((folder) => join(folder, WINDOWS ? "Scripts/python.exe" : "bin/python"));
  return candidates.find(existsSync) ?? (WINDOWS ? "python" : "python3");
}

function argumentsFor({ entry, packageDir }: Server, start: PythonStart): string[] {
  const { importRoots, module, script, unserved, asModule } = start;
  const ownRoot = asModule ? packageDir : dirname(entry);
  if (!script && !unserved && importRoots.every((root) => root === ownRoot))
    return asModule ? ["-m", module] : [relative(packageDir, entry).replace(/^-/, "./-")];

  // The strings and lists of JSON are Python's too.
  const [roots, name, file] = [importRoots, module, entry].map((value) => JSON.stringify(value));
  const loaded = `importlib.import_module(${name})`;
  const run = script
    ? `sys.exit(${loaded}.${script}())`
    : unserved
      ? `next(it for it in vars(${loaded}).values() if hasattr(type(it), "add_tool")).run()`
      : `runpy.${asModule ? `run_module(${name}, alter_sys=True` : `run_path(${file}`}, run_name="__main__")`;
  return ["-c", `import importlib, runpy, sys; sys.path[:1] = ${roots}; ${run}`];
}
