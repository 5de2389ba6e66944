import { existsSync } from "node:fs";
import { delimiter, join, relative } from "node:path";
import type { PythonStart, Server } from "../../model/server.ts";
import { environmentOf, projectFolders } from "../../project/python-versions.ts";
import type { Launcher } from "./launch.ts";

const WINDOWS = process.platform === "win32";

/** The source runs as it is, so the project itself need not be installed; its dependencies must be. */
export const pythonCommand: Launcher = (server, env) => {
  const path = [...server.start!.importRoots, ...(env.PYTHONPATH ? [env.PYTHONPATH] : [])];
  return {
    command: interpreterFor(server.packageDir),
    args: argumentsFor(server, server.start!),
    env: { ...env, PYTHONPATH: path.join(delimiter) },
  };
};

/** That of the project's own virtual environment, or else the one on `PATH`, which an active environment leads. */
function interpreterFor(packageDir: string): string {
  const candidates = projectFolders(packageDir)
    .flatMap((dir) => environmentOf(dir) ?? [])
    .map((folder) => join(folder, WINDOWS ? "Scripts/python.exe" : "bin/python"));
  return candidates.find(existsSync) ?? (WINDOWS ? "python" : "python3");
}

function argumentsFor({ entry, packageDir }: Server, { module, script, unserved, asModule }: PythonStart): string[] {
  const load = `import importlib; module = importlib.import_module(${JSON.stringify(module)})`;
  if (script) return ["-c", `${load}; raise SystemExit(module.${script}())`];
  if (unserved) return ["-c", `${load}; next(v for v in vars(module).values() if hasattr(type(v), "add_tool")).run()`];
  return asModule ? ["-m", module] : [relative(packageDir, entry).replace(/^-/, "./-")];
}
