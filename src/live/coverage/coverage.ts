import { readFileSync } from "node:fs";
import type { Profiler } from "node:inspector";
import { generatedPositionFor, LEAST_UPPER_BOUND, type SourceMapInput, TraceMap } from "@jridgewell/trace-mapping";
import { memoise } from "../../project/memoise.ts";
import type { Exchange, StackFrame } from "../observation.ts";
import type { Entry } from "../writes/process-log.ts";
import { existingPath, sourceMapOf } from "../writes/source-maps.ts";

/** What `preload.cjs` noted of one script at one reply. The first note of a script that a loader compiled has its map. */
export interface CoveredScript {
  readonly url: string;
  readonly blocks: readonly Profiler.CoverageRange[];
  readonly map?: SourceMapInput;
  readonly lineLengths?: readonly number[];
}

/** Lets each exchange tell which places in source ran to make its reply. */
export function attachCoverage(entries: readonly Entry[], exchanges: ReadonlyMap<unknown, Exchange>): void {
  const coverage = new Coverage(entries.flatMap(({ scripts = [] }) => scripts));
  for (const { replyTo, scripts = [], lines = [] } of entries) {
    const exchange = exchanges.get(replyTo);
    if (!exchange) continue;
    // A server that logs its reply turns it into JSON twice.
    exchange.ran ??= (place) =>
      coverage.ran(scripts, place) || lines.some(({ file, line }) => file === place.file && line === place.line);
  }
}

/** Reads V8's blocks in terms of the source. */
class Coverage {
  readonly #compiled: ReadonlyMap<string, CoveredScript>;

  constructor(scripts: readonly CoveredScript[]) {
    this.#compiled = new Map(scripts.filter(({ map }) => map).map((script) => [script.url, script]));
  }

  ran(scripts: readonly CoveredScript[], place: StackFrame): boolean {
    return scripts.some(({ url, blocks }) => {
      const offset = this.#offsetOf(url, place) ?? -1;
      // V8 lists a block after those that hold it.
      const innermost = blocks.findLast(({ startOffset, endOffset }) => startOffset <= offset && offset < endOffset);
      return Boolean(innermost?.count);
    });
  }

  #offsetOf(url: string, { file, line, column }: StackFrame): number | undefined {
    const { path, map, lineLengths } = this.#layoutOf(url);
    const source = map?.resolvedSources.find((name) => existingPath(name) === file);
    const wanted = { line, column: column - 1 };
    const found = source ? generatedPositionFor(map!, { ...wanted, source, bias: LEAST_UPPER_BOUND }) : undefined;
    const position = found ?? (path === file ? wanted : undefined);
    if (position?.line == null) return undefined;
    return lineLengths.slice(0, position.line - 1).reduce((offset, length) => offset + length + 1, position.column);
  }

  readonly #layoutOf = memoise((url: string) => {
    const path = existingPath(url);
    const { map, lineLengths = [] } = this.#compiled.get(url) ?? {};
    if (map || !path) return { path, map: map ? new TraceMap(map, url) : undefined, lineLengths };
    const lines = new TextDecoder().decode(readFileSync(path)).split("\n");
    return { path, map: sourceMapOf(path), lineLengths: lines.map(({ length }) => length) };
  });
}
