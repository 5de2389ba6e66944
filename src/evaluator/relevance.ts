import type { FunctionNode } from "./ir.ts";
import type { Run } from "./run.ts";

const WRITES =
  /console\.(?!error|warn)|\bstdout\b|inherit|\bprint\b|\bfork\(|\b(?:import|require)\(|subprocess|\bos\.system/;
const BUILDS_RESULT = /\bcontent["']?\s*[:,}=]|["']text["']|toolResult|jsonrpc|Content\(/;
const WRITE_ALIAS = /([\w$]+)\s*[=:][^=\n(]*(?:console\.(?:log|info|debug)|process\.stdout)\b(?!\()/g;
const CALLED = /([\w$]+)\s*(?:\?\.|<[^<>()\n]*>)?\(|\.([\w$]+)\.bind\b/g;

/**
 * The functions that only compute data: by the names that they call, they can neither write to stdout nor build a
 * result. Most of a server is such code, and a tool call need not follow it to the bottom.
 */
export function findDataFunctions(run: Run, writesMatter: boolean): Set<FunctionNode> {
  const data = new Set<FunctionNode>();
  const callers = new Map<string, FunctionNode[]>();
  const aliases = new Map<string, string[]>();
  const relevant = new Set<string>();
  for (const [module] of run.modules.values()) {
    const { text, functions, imports, exports } = module!.unit;
    for (const [local, { name }] of imports) if (local !== name) listUnder(aliases, name).push(local);
    for (const [name, local] of exports) if (local !== name) listUnder(aliases, local).push(name);
    if (writesMatter) for (const [, alias] of text.matchAll(WRITE_ALIAS)) relevant.add(alias!);
    for (const node of functions) {
      if (!node.name) continue;
      const body = text.slice(node.body.start, node.end);
      if (BUILDS_RESULT.test(body) || (writesMatter && WRITES.test(body))) {
        relevant.add(node.name);
        continue;
      }
      data.add(node);
      for (const [, called, bound] of body.matchAll(CALLED)) listUnder(callers, (called ?? bound)!).push(node);
    }
  }
  for (const { origin } of run.classes) if (origin.name) listUnder(aliases, "constructor").push(origin.name);
  for (const name of relevant) {
    for (const alias of aliases.get(name) ?? []) relevant.add(alias);
    for (const caller of callers.get(name) ?? []) if (data.delete(caller)) relevant.add(caller.name!);
  }
  return data;
}

function listUnder<Item>(lists: Map<string, Item[]>, key: string): Item[] {
  let list = lists.get(key);
  if (!list) lists.set(key, (list = []));
  return list;
}
