import { basename, dirname, join, sep } from "node:path";
import { callValue } from "../evaluator/calls.ts";
import { listOf } from "../evaluator/collections.ts";
import { ALWAYS, NEVER, and, freshCondition, not, type Condition } from "../evaluator/conditions.ts";
import { readMember, writeField } from "../evaluator/members.ts";
import { loadedModule, runModule } from "../evaluator/modules.ts";
import type { Run } from "../evaluator/run.ts";
import type { Module } from "../evaluator/scope.ts";
import type { SearchHost } from "../evaluator/search/search-host.ts";
import type { Units } from "../evaluator/search/units.ts";
import { serversOf } from "../evaluator/serving/servers.ts";
import { literal, newArray, newCell, newObject, opaque } from "../evaluator/terms.ts";
import type { ObjectAtom, Opaque, Term } from "../evaluator/terms.ts";
import { either, within } from "../evaluator/unions.ts";
import type { Server } from "../model/server.ts";
import type { Span } from "../model/span.ts";
import type { Project } from "../project/project.ts";
import { pythonDeclaration, pythonVersion } from "../project/python-versions.ts";
import { BUILTINS } from "./builtins/functions.ts";
import { builtInMethod } from "./builtins/methods.ts";
import { libraryOf } from "./builtins/packages.ts";
import { callUnknown } from "./builtins/unknown-calls.ts";
import { MAIN_GUARD } from "./entries.ts";
import { nameOf } from "./names.ts";
import { processOf } from "./process.ts";
import { INIT, type Resolver } from "./resolver.ts";
import { adoptServerType } from "./sdks/index.ts";
import { bindArguments } from "./semantics/arguments.ts";
import { attribute } from "./semantics/attributes.ts";
import { callInstance, initialise } from "./semantics/classes.ts";
import { unwrapped } from "./semantics/functions.ts";
import { comparesContents, isFilled } from "./semantics/operators.ts";
import type { PythonUnit } from "./syntax/unit.ts";

const STARTED_BY_COMMAND = "nothing in the source starts the server; `mcp run` and `fastmcp run` serve it on stdio";
const LOGGED_LATER = "`mcp` 2 diverts stdout while it serves, so only what is logged before that does harm";

/** How the entry point of a run was started. */
interface Start {
  /** The paths on which it is `__main__`. */
  readonly asMain: Condition;
  /** The function of a console script that was seen to serve. */
  script?: string;
  /** No code serves it, and it is taken to be run by an SDK's own command. */
  assumed?: boolean;
}

/** Python, as the evaluator needs to know it. */
export class PythonHost implements SearchHost {
  readonly callUnknown = callUnknown;
  readonly libraryType = adoptServerType;
  readonly method = builtInMethod;
  readonly bindArguments = bindArguments;
  readonly initialise = initialise;
  readonly callInstance = callInstance;
  readonly nameOf = nameOf;
  readonly comparesContents = comparesContents;
  readonly truthy = isFilled;
  readonly plainResults = true;
  readonly #project: Project;
  readonly #units: Units<PythonUnit>;
  readonly #resolver: Resolver;
  readonly #scripts: ReadonlyMap<string, readonly string[]>;
  readonly #starts = new WeakMap<Run, Start>();
  readonly #folders = new WeakMap<Run, Map<string, ObjectAtom>>();
  readonly #versions = new Map<string, string | undefined>();
  readonly #expanded = new Set<PythonUnit>();

  constructor(
    project: Project,
    units: Units<PythonUnit>,
    resolver: Resolver,
    scripts: ReadonlyMap<string, readonly string[]>,
  ) {
    this.#project = project;
    this.#units = units;
    this.#resolver = resolver;
    this.#scripts = scripts;
  }

  classDefined(): void {}

  versionOf(dependency: string, from: string, major?: number): string | undefined {
    const { dir } = this.#project.packageOf(from);
    const key = `${this.#script(from).text.includes("# /// script") ? from : dir}\0${dependency}\0${major}`;
    if (!this.#versions.has(key)) this.#versions.set(key, pythonVersion(dependency, dir, this.#script(from), major));
    return this.#versions.get(key);
  }

  resolve(specifier: string, from: string): string | undefined {
    return this.#resolver.resolve(specifier, from);
  }

  unit(file: string): PythonUnit | undefined {
    const unit = this.#resolver.exists(file) ? this.#units.get(file) : undefined;
    if (!unit || unit.starred.length === 0 || this.#expanded.has(unit)) return unit;
    this.#expanded.add(unit);
    // A type is looked up by its name alone, so the names that a star brings in are listed.
    for (const specifier of unit.starred) {
      const other = this.unit(this.resolve(specifier, file) ?? "");
      for (const name of other ? [...other.types.keys(), ...other.imports.keys()] : []) {
        if (!unit.imports.has(name)) unit.imports.set(name, { specifier, name });
      }
    }
    return unit;
  }

  sourceFilesUnder(folder: string): string[] {
    return this.#project.files.filter((file) => file.startsWith(folder + sep));
  }

  global(run: Run, name: string, at: Span): Term {
    const builtins = this.#package(run, "builtins", at);
    return name === "" ? builtins : readMember(run, builtins, name, at);
  }

  import(run: Run, specifier: string, at: Span): Term {
    const file = this.resolve(specifier, at.file);
    if (file) return this.#namespace(run, file, at) ?? opaque();
    if (specifier.startsWith(".")) {
      run.gaps.push({ at, message: `there is no source for \`${specifier}\`` });
      return opaque();
    }
    const [top = "", ...path] = specifier.split(".");
    return path.reduce<Term>((holder, key) => readMember(run, holder, key, at), this.#package(run, top, at));
  }

  load(run: Run, file: string, at: Span): Module | undefined {
    const loaded = loadedModule(run, file);
    if (loaded) return loaded;
    const path = basename(file) === INIT ? dirname(file) : file.slice(0, -".py".length);
    const around = join(dirname(path), INIT);
    const parent = this.#resolver.exists(around) ? this.load(run, around, at)?.namespace : undefined;
    const unit = this.unit(file);
    // The package around it may have imported it.
    const module =
      loadedModule(run, file) ?? (unit && runModule(run, unit, at, (starting) => this.#prepare(run, starting)));
    const holder = parent ?? this.#folder(run, around);
    if (module && holder.fields.get(basename(path))?.unbound !== false)
      writeField(run, holder, basename(path), module.namespace);
    return module;
  }

  start(run: Run): Module | undefined {
    const scripts = this.#scripts.get(run.entry) ?? [];
    const guarded = MAIN_GUARD.test(this.#units.text(run.entry) ?? "");
    const start: Start = { asMain: scripts.length === 0 ? ALWAYS : guarded ? freshCondition() : NEVER };
    this.#starts.set(run, start);
    const { site } = run.frame;
    const module = this.load(run, run.entry, site);
    let rest = not(start.asMain);
    for (const script of module ? scripts : []) {
      const when = script === scripts.at(-1) ? rest : and(rest, freshCondition());
      const { stdio, transports } = run.serving;
      const before = transports.length;
      rest = and(rest, not(when));
      const target = script
        .split(".")
        .reduce<Term>((holder, key) => attribute(run, holder, key, site), module!.namespace);
      within(run, when, () => callValue(run, target, { site, args: [] }));
      if (transports.length > before && (stdio === NEVER || !start.script)) start.script = script;
    }
    // A tool that a library was shown on its way to being registered is called later anyway, as a tool.
    const { handlers } = processOf(run);
    for (const task of run.queue.splice(0))
      if (!handlers.has(unwrapped(run, task.callee)?.origin)) run.queue.push(task);
    return module;
  }

  watch(run: Run): () => void {
    return () => {
      const process = processOf(run);
      for (const action of process.afterStartUp) action();
      const start = this.#starts.get(run);
      const builtHere = [...run.serving.servers.values()].some(({ at, assumed }) => at.file === run.entry && !assumed);
      if (!start || !builtHere || run.serving.transports.length > 0) return;
      start.assumed = true;
      run.serving.stdio = ALWAYS;
      if (process.generation === 2) process.diverted = ALWAYS;
    };
  }

  servers(run: Run): Server[] {
    const { generation, rebound } = processOf(run);
    const { script, assumed } = this.#starts.get(run) ?? {};
    const units = Array.from(run.modules.values(), ([module]) => module!.unit);
    const start = { ...this.#resolver.startOf(run.entry, units), script, unserved: assumed };
    const found = serversOf(run, this.#project, "python");
    const stdio = found.find(({ transports }) => transports.some(({ kind }) => kind === "stdio"));
    return found.map((server) => {
      const versionOf = (name: string): string | undefined =>
        this.versionOf(name, server.at.file, name === "mcp" ? generation : undefined);
      const writes = server.writes.map((write) => {
        const atStart = generation === 2 && write.sink.kind === "logger" && write.sink.library !== "rich";
        return { ...write, doubt: write.doubt ?? (assumed ? STARTED_BY_COMMAND : atStart ? LOGGED_LATER : undefined) };
      });
      const sdk = server.sdk && { name: server.sdk.name, version: versionOf(server.sdk.name) };
      const declarationOf: Server["declarationOf"] = (name) =>
        pythonDeclaration(name, server.packageDir, this.#script(run.entry));
      return {
        ...server,
        sdk,
        versionOf,
        declarationOf,
        writes,
        start,
        reboundStdout: server === stdio ? rebound : undefined,
      };
    });
  }

  #script(file: string): { file: string; text: string } {
    return { file, text: this.#units.text(file) ?? "" };
  }

  #namespace(run: Run, file: string, at: Span): Term | undefined {
    if (this.#resolver.exists(file)) return this.load(run, file, at)?.namespace;
    const folder = this.#folder(run, file);
    const around = join(dirname(dirname(file)), INIT);
    const parent = loadedModule(run, around)?.namespace ?? this.#folder(run, around);
    if (!parent.fields.has(basename(dirname(file)))) writeField(run, parent, basename(dirname(file)), folder);
    return folder;
  }

  /** The namespace of a package that has no `__init__.py`. */
  #folder(run: Run, file: string): ObjectAtom {
    const folders = this.#folders.get(run) ?? new Map<string, ObjectAtom>();
    this.#folders.set(run, folders);
    if (!folders.has(file)) {
      const at = { file: run.entry, start: 0, end: 0 };
      const folder = Object.assign(newObject(run, at), { open: true, born: ALWAYS });
      writeField(run, folder, "__path__", newArray(run, at, listOf([literal(dirname(file))])));
      folders.set(file, folder);
    }
    return folders.get(file)!;
  }

  #package(run: Run, name: string, at: Span): Opaque {
    let root = run.packages.get(name);
    if (!root) {
      run.packages.set(name, (root = opaque("object", at)));
      root.module = name;
      root.library = libraryOf(run, name, root);
    }
    return root;
  }

  #prepare(run: Run, { unit: { file, body }, scope, namespace }: Module): void {
    namespace.open = true;
    for (const [name, cell] of scope.cells) {
      // Until the module assigns a name, it is the built-in one: `print = partial(print, ...)`.
      Object.assign(cell, {
        unbound: true,
        value: Object.hasOwn(BUILTINS, name) ? this.global(run, name, body) : opaque(),
      });
    }
    const name = this.#resolver.nameOf(file);
    const isPackage = basename(file) === INIT;
    const asMain = file === run.entry ? (this.#starts.get(run)?.asMain ?? NEVER) : NEVER;
    const names = {
      __name__: either(asMain, literal("__main__"), literal(name)),
      __file__: literal(file),
      __package__: literal(isPackage ? name : name.replace(/\.?[^.]*$/, "")),
      __path__: newArray(run, body, listOf([literal(dirname(file))])),
    };
    for (const [key, value] of Object.entries(names)) {
      const cell = newCell(run, value);
      for (const table of [scope.cells, namespace.fields]) table.set(key, cell);
    }
  }
}
