import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { declaredDependencies } from "../project/dependency-version.ts";
import { Packages } from "../project/packages.ts";

/**
 * Lets a folder of another commit see the packages installed in the working tree's, so that both are analysed alike.
 * A dependency that the two declare differently is left out, and the commit's own lockfile or range speaks for it.
 */
export function lendInstalledPackages(original: string, copy: string): void {
  const [from, to] = [join(original, "node_modules"), join(copy, "node_modules")];
  if (!existsSync(from + sep) || existsSync(to)) return;
  const packages = new Packages();
  const now = declaredDependencies(packages.at(original).manifest);
  const then = declaredDependencies(packages.at(copy).manifest);
  const changed = new Set(Object.keys(then).filter((name) => then[name] !== now[name]));
  if (changed.size === 0) return symlinkSync(from, to, "junction");

  const installed = readdirSync(from).flatMap((name) =>
    name.startsWith("@") ? readdirSync(join(from, name)).map((inner) => `${name}/${inner}`) : name,
  );
  for (const name of installed.filter((each) => !changed.has(each))) {
    mkdirSync(dirname(join(to, name)), { recursive: true });
    symlinkSync(join(from, name), join(to, name), "junction");
  }
}
