import { Declined } from "../../src/fix/speller.ts";
import { Sources } from "../../src/project/sources.ts";

/**
 * A request in a language whose only fault is text that matches a pattern, and whose only syntax error is "§".
 * Each rule is `[pattern, spell]`. From the span and text of a match, `spell` makes a new text or a whole spelling.
 */
export function toyRequest(targets, files, rules, more = {}) {
  const rescan = (sources) => ({
    findings: files.flatMap((file) =>
      rules.flatMap(([pattern, , safe = true], rule) =>
        Array.from(sources.read(file).text.matchAll(pattern), ({ 0: text, index }) => {
          const at = { file, start: index, end: index + text.length };
          return { rule: `${rule}`, at, related: [], fix: { safe, repairs: [{ kind: "toy", at, rule, text }] } };
        }),
      ),
    ),
    unreadable: files
      .filter((file) => sources.read(file).text.includes("§"))
      .map((file) => ({ file, reason: "the file has a syntax error" })),
  });
  const openSpeller =
    () =>
    ([{ at, rule, text }]) => {
      const spelling = rules[rule][1](at, text);
      if (spelling === undefined) throw new Declined("no way");
      return typeof spelling === "string" ? { edits: [{ ...at, text: spelling }] } : spelling;
    };
  const sources = new Sources();
  return { targets, sources, scan: rescan(sources), rescan, openSpeller, ...more };
}

export const BAD_TO_GOOD = [[/bad/g, () => "good"]];
