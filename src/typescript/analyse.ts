import { Run } from "../evaluator/run.ts";
import { ServerSet } from "../evaluator/serving/merge.ts";
import { serversOf } from "../evaluator/serving/servers.ts";
import { watchForRouters } from "../frameworks/servers/json-rpc.ts";
import type { Analysis } from "../model/server.ts";
import type { Project } from "../project/project.ts";
import { Compiler } from "./compiler.ts";
import { findEntries } from "./entries.ts";
import { callExports, functionsAround, startUp, visitMark } from "./explore.ts";
import { ScriptHost } from "./host.ts";
import { marksIn, type Mark } from "./marks.ts";
import { PathAliases } from "./path-aliases.ts";
import { Resolver, SCRIPT } from "./resolver.ts";
import { Units } from "./units.ts";

/** How many entry points may try for a mark that none reaches. */
const MOST_ATTEMPTS = 2;

export function analyseTypeScript(project: Project): Analysis {
  const compiler = new Compiler();
  try {
    const units = new Units(project.sources, compiler);
    const aliases = new PathAliases(project.sources, compiler);
    const resolver = new Resolver(project, aliases);
    const files = project.files.filter((file) => SCRIPT.test(file));
    const search = new Search(
      project,
      new ScriptHost(project, units, resolver),
      files.flatMap((file) => marksIn(file, units.text(file) ?? "")),
    );
    if (search.marked.length > 0)
      for (const entry of findEntries(project, files, search.marked, units, resolver)) search.tryEntry(entry);
    search.finish();
    const configs = Array.from(aliases.problems, ([file, reason]) => ({ file, reason }));
    return { ...search.found.result(), unreadable: [...units.unreadable, ...configs] };
  } finally {
    compiler.close();
  }
}

/** Runs entry points until every marked place has been reached, and then visits those that are left. */
class Search {
  readonly found = new ServerSet();
  readonly marked: readonly string[];
  readonly #project: Project;
  readonly #host: ScriptHost;
  readonly #attempts = new Map<Mark, number>();
  #marks: readonly Mark[];

  constructor(project: Project, host: ScriptHost, marks: readonly Mark[]) {
    this.#project = project;
    this.#host = host;
    this.#marks = marks;
    this.marked = [...new Set(marks.map(({ file }) => file))];
  }

  tryEntry({ file, command, reaches }: { file: string; command: boolean; reaches: ReadonlySet<string> }): void {
    const inReach = (mark: Mark): boolean => reaches.has(mark.file);
    const wanted = this.#marks.filter((mark) => inReach(mark) && (this.#attempts.get(mark) ?? 0) < MOST_ATTEMPTS);
    const serves =
      wanted.some(({ kind }) => kind === "server") || this.found.servers.some(({ at }) => reaches.has(at.file));
    if (!serves || (wanted.length === 0 && !command)) return;
    for (const mark of wanted) this.#attempts.set(mark, (this.#attempts.get(mark) ?? 0) + 1);
    this.#run(file, (run) => {
      const module = startUp(run, this.#host);
      const done = (): boolean => wanted.every((mark) => this.#isReached(mark, run));
      if (module && !done() && (run.serving.servers.size === 0 || !run.serving.stdio)) callExports(run, module, done);
    });
  }

  finish(): void {
    for (const file of this.marked) {
      const left = this.#marks.filter((mark) => mark.file === file && mark.kind === "server");
      if (left.length > 0) this.#visit(file, left);
    }
    const byPackage = new Map<string, Mark[]>();
    for (const mark of this.#marks.filter(({ kind }) => kind === "tool")) {
      const { dir } = this.#project.packageOf(mark.file);
      byPackage.set(dir, [...(byPackage.get(dir) ?? []), mark]);
    }
    for (const marks of byPackage.values()) this.#visit(marks[0]!.file, marks, true);
  }

  #visit(entry: string, marks: readonly Mark[], toolsOnly = false): void {
    const { dir } = this.#project.packageOf(entry);
    // Where the package's own server was followed in full, what is left over is dead code.
    const followed = this.found.servers.some(({ packageDir, tools }) => packageDir === dir && tools.length > 0);
    const complete = !this.found.gaps.some(({ at }) => this.#project.packageOf(at.file).dir === dir);
    this.#run(
      entry,
      (run) => {
        run.serving.sweeping = followed && complete && toolsOnly;
        for (const mark of marks) if (!this.#isReached(mark, run)) visitMark(run, this.#host, mark);
      },
      toolsOnly ? "tools" : "named",
    );
  }

  #run(entry: string, start: (run: Run) => void, keep: "all" | "named" | "tools" = "all"): void {
    const run = new Run(this.#host, entry);
    const finishWatching = watchForRouters(run);
    start(run);
    finishWatching();
    run.serving.sweeping = false;
    this.found.add(serversOf(run, this.#project, "typescript"), run.gaps, keep);
    this.#marks = this.#marks.filter((mark) => !this.#isReached(mark, run));
  }

  #isReached(mark: Mark, run: Run): boolean {
    if (!run.modules.has(mark.file)) return false;
    const [innermost] = functionsAround(this.#host, mark);
    return !innermost || run.histories.has(innermost);
  }
}
