import assert from "node:assert/strict";
import { test } from "node:test";
import { Sources } from "../../src/project/sources.ts";
import { renderText } from "../../src/report/text.ts";
import { scratchDir } from "./support.js";

function render(t, source, ...changes) {
  const base = { rule: "stdout-write", severity: "error", confidence: "high", message: "m", help: "h", related: [] };
  const findings = changes.map((change) => ({ ...base, file: "a.js", line: 1, column: 1, ...change }));
  const context = { cwd: scratchDir(t, { "a.js": source }), sources: new Sources(), colour: false };
  return renderText({ version: 1, findings, tools: [], gaps: [] }, context);
}

test("a hundred findings of one rule get five frames, and every place is named", (t) => {
  const text = render(t, "log();\n".repeat(100), ...Array.from({ length: 100 }, (_, index) => ({ line: index + 1 })));
  assert.deepEqual([text.match(/\^+/g).length, text.match(/at a\.js:/g).length], [5, 100]);
});

test("a minified line is cut down to the part around the mark", (t) => {
  const filler = "a();".repeat(50_000);
  const place = { column: filler.length + 1, endLine: 1, endColumn: filler.length + 6 };
  const [, , code, mark] = render(t, `${filler}log()${filler}`, place).split("\n");
  assert.ok(code.length < 130);
  assert.equal(code.slice(mark.indexOf("^"), mark.length), "log()");
});

test("the mark allows for tabs and wide characters", (t) => {
  assert.match(render(t, '\t"注文"; log()', { column: 8, endLine: 1, endColumn: 13 }), /│ {11}\^{5}\n/);
});

test("control characters and runner commands stay text", (t) => {
  const hostile = "\x1b[2J\x9b\u202e##[error]\n::error::x";
  const text = render(t, hostile, { tool: hostile, message: hostile, help: hostile });
  assert.doesNotMatch(text.replaceAll("\n", ""), /[\p{Cc}\u202e]|##\[/u);
  assert.doesNotMatch(text, /^\s*::/m);
});
