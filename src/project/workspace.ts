import { dirname, join, resolve } from "node:path";
import { globbySync } from "globby";
import { declaredDependencies } from "./dependency-version.ts";
import { walk } from "./list-files.ts";
import { memoise } from "./memoise.ts";
import type { Packages } from "./packages.ts";
import { ancestors, readOptional } from "./paths.ts";
import type { Package } from "./project.ts";

/** Finds the npm, yarn, pnpm or bun workspace that a package belongs to. */
export class Workspaces {
  readonly #packages: Packages;

  constructor(packages: Packages) {
    this.#packages = packages;
  }

  readonly #membersUnder = memoise((root: string): Package[] => {
    const patterns = memberPatterns(this.#packages.at(root));
    if (patterns.length === 0) return [];
    const manifests = globbySync(
      patterns.map((pattern) => `${pattern.replace(/\/$/, "")}/package.json`),
      { ...walk, cwd: root, expandDirectories: false },
    );
    return [root, ...manifests.sort().map((file) => dirname(resolve(root, file)))].map((dir) => this.#packages.at(dir));
  });

  /** The members of a package's workspace; none when it stands alone. */
  members(packageDir: string): Package[] {
    for (const root of ancestors(packageDir)) {
      const members = this.#membersUnder(root);
      if (members.some(({ dir }) => dir === packageDir)) return members;
    }
    return [];
  }

  /** The member with this name, or the folder that a `file:` or `link:` dependency points at. */
  named(name: string, from: Package): Package | undefined {
    const specifier = declaredDependencies(from.manifest)[name];
    const linked = typeof specifier === "string" ? /^(?:file|link|portal):(.+)/.exec(specifier)?.[1] : undefined;
    const dir = linked === undefined ? undefined : resolve(from.dir, linked);
    if (dir !== undefined && this.#packages.isPackage(dir)) return this.#packages.at(dir);
    return this.members(from.dir).find(({ manifest }) => manifest.name === name);
  }

  /** The packages that can share a run with this one: those that depend on it, and all that they depend on. */
  related(packageDir: string): string[] {
    const members = this.members(packageDir);
    const dependenciesOf = memoise((member: Package) =>
      Object.keys(declaredDependencies(member.manifest)).flatMap((name) => this.named(name, member) ?? []),
    );
    const related = new Set([this.#packages.at(packageDir)]);
    for (const used of related) {
      for (const member of members) if (dependenciesOf(member).includes(used)) related.add(member);
    }
    for (const member of related) for (const dependency of dependenciesOf(member)) related.add(dependency);
    return [...related].map(({ dir }) => dir);
  }
}

function memberPatterns({ dir, manifest: { workspaces } }: Package): string[] {
  const pnpm = readOptional(join(dir, "pnpm-workspace.yaml"))?.replace(/(?:^|\s)#.*/gm, "");
  const list = /^packages:\s*(\[[^\]]*\]|(?:\s*-.*)+)/m.exec(pnpm ?? "")?.[1];
  if (list !== undefined) return (list.match(/[^\s"',[\]]+/g) ?? []).filter((word) => word !== "-");
  const declared: unknown = Array.isArray(workspaces) ? workspaces : (workspaces as { packages?: unknown })?.packages;
  return Array.isArray(declared) ? declared.filter((pattern) => typeof pattern === "string") : [];
}
