import assert from "node:assert/strict";
import { test } from "node:test";
import { compileFunction } from "node:vm";
import fc from "fast-check";
import { FAILED, returns } from "./repairs.js";
import { spell } from "./support.js";

const FLAGS = 3;
const FALLBACK = { content: [{ type: "text", text: FAILED.text }], isError: true };

const flag = fc.nat(FLAGS - 1).map((bit) => `flags & ${1 << bit}`);
const mark = fc.nat(99);

/** Statements as lists of lines. `trace` records that a step ran, and `reply` that a result was built. */
const { block } = fc.letrec((tie) => ({
  block: fc.array(tie("statement"), { maxLength: 2 }).map((statements) => statements.flat().map((line) => `  ${line}`)),
  statement: fc.oneof(
    { maxDepth: 3 },
    mark.map((id) => [`trace(${id});`]),
    mark.map((id) => [`reply(${id});`]),
    mark.map((id) => [`return reply(${id});`]),
    flag.map((test) => [`if (${test}) fail();`]),
    fc.tuple(flag, mark).map(([test, id]) => [`if (${test}) reply(${id}); // last`]),
    fc.tuple(flag, tie("block"), tie("block")).map(([test, a, b]) => [`if (${test}) {`, ...a, "} else {", ...b, "}"]),
    fc.tuple(tie("block"), tie("block")).map(([a, b]) => ["try {", ...a, "} catch {", ...b, "}"]),
    tie("block").map((a) => ["try {", ...a, "} finally {", "  trace(100);", "}"]),
    tie("block").map((a) => ["for (const turn of [1, 2]) {", ...a, "}"]),
    fc
      .tuple(tie("block"), fc.boolean(), tie("block"), fc.constantFrom("case 2:", "default:"))
      .map(([a, breaks, b, last]) => [
        "switch (flags) {",
        "case 1:",
        ...a,
        ...(breaks ? ["  break;"] : []),
        last,
        ...b,
        "}",
      ]),
  ),
}));

const DRESSES = [(text) => text, (text) => text.replaceAll(";", ""), (text) => text.replaceAll("\n", "\r\n")];

function outcomesOf(source) {
  const run = compileFunction(`${source}\nreturn handler();`, ["flags", "trace"]);
  return Array.from({ length: 2 ** FLAGS }, (_, flags) => {
    const steps = [];
    try {
      return { steps, result: run(flags, (step) => void steps.push(step)) };
    } catch (error) {
      return { steps, thrown: error.message };
    }
  });
}

test("after a missing return is fixed, every path runs the same steps and none ends without a result", async () => {
  const property = fc.asyncProperty(block, fc.constantFrom(...DRESSES), async (lines, dress) => {
    const marked = dress(
      [
        'function fail() { throw new Error("failed"); }',
        'function reply(id) {\n  trace(`reply ${id}`);\n  return { content: [{ type: "text", text: `reply ${id}` }] };\n}',
        "«function handler() {",
        ...lines,
        "}»",
      ].join("\n"),
    );
    const { text, reason } = await spell(marked, returns(FAILED), { name: "server.js" });
    assert.equal(reason, undefined);
    const fixed = outcomesOf(text);
    for (const [flags, before] of outcomesOf(marked.replace(/[«»]/g, "")).entries()) {
      const { steps, result } = fixed[flags];
      if (before.result || before.thrown) assert.deepEqual(fixed[flags], before);
      else if (result?.isError) assert.deepEqual(fixed[flags], { ...before, result: FALLBACK });
      else assert.deepEqual([steps, result?.content[0].text], [before.steps, steps.findLast((step) => step !== 100)]);
    }
  });
  await fc.assert(property, { seed: 3, numRuns: 300 });
});
