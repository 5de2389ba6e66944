import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { applyEdits, planFixes } from "../../src/fix/index.ts";
import { Revision } from "../../src/fix/revision.ts";
import { folderWith } from "./support.js";
import { BAD_TO_GOOD, toyRequest } from "./toy.js";

const folder = folderWith({});
const file = join(folder, "a.js");

function plan(text, rules, more) {
  writeFileSync(file, text);
  return planFixes(toyRequest([folder], [file], rules, more));
}

const textOf = ({ sources }) => sources.read(file).text;
const insert = (offset, text) => ({ file, start: offset, end: offset, text });
const around = (open, close) => (at) => ({ edits: [insert(at.start, open), insert(at.end, close)] });

test("an unsafe fix is made only on request", async () => {
  const rules = [[/bad/g, () => "good", false]];
  assert.equal(textOf(await plan("bad", rules)), "bad");
  assert.equal(textOf(await plan("bad", rules, { unsafe: true })), "good");
});

test("two findings that need the same edit share it", async () => {
  const { fixed, changes } = await plan("a bad b", [...BAD_TO_GOOD, ...BAD_TO_GOOD]);
  assert.equal(changes[0].after, "a good b");
  assert.equal(fixed.length, 2);
  assert.equal(fixed[0].edits[0], fixed[1].edits[0]);
});

test("two wraps that end at one place each keep their closing bracket", async () => {
  const rules = [
    [/(?<!\()a\+b/g, around("f(", ")")],
    [/(?<!\()b/g, around("g(", ")")],
  ];
  assert.equal(textOf(await plan("a+b", rules)), "f(a+g(b))");
});

test("a finding that another fix cures in passing counts as fixed by that edit", async () => {
  const { fixed } = await plan("too bad", [[/too bad/g, () => "fine"], ...BAD_TO_GOOD]);
  assert.deepEqual(
    fixed.map(({ edits }) => edits),
    [0, 1].map(() => [{ file, start: 0, end: 7, text: "fine" }]),
  );
});

test("each helper is added once, also where two go to one place", async () => {
  const needing = (helper) => (at) => ({ edits: [{ ...at, text: "ok" }], support: [insert(0, helper)] });
  const rules = [
    [/x/g, needing("A;")],
    [/y/g, needing("B;")],
  ];
  assert.equal(textOf(await plan(" x y x y", rules)), "A;B; ok ok ok ok");
});

test("a fault that a fix brings to light is fixed too, and placed in the original text", async () => {
  const { fixed, changes } = await plan("1 worse 2", [[/worse/g, () => "very bad"], ...BAD_TO_GOOD]);
  assert.equal(changes[0].after, "1 very good 2");
  assert.deepEqual(fixed[1].finding.at, { file, start: 2, end: 7 });
});

for (const [title, [rule, reason]] of Object.entries({
  "cannot be spelled": [[/x/g, () => undefined], /no way/],
  "overlaps itself": [[/x/g, (at) => ({ edits: ["a", "b"].map((text) => ({ ...at, text })) })], /overlap/],
  "leaves its finding": [[/x/g, around("(", ")")], /does not cure/],
  "never settles": [[/x+/g, (_, text) => `${text}x`], /do not settle/],
})) {
  test(`a fix that ${title} is declined, and the others are made`, async () => {
    const result = await plan("x bad", [rule, ...BAD_TO_GOOD]);
    assert.equal(textOf(result), "x good");
    assert.match(result.declined[0].reason, reason);
    assert.equal(result.scan.findings.length, 1);
  });
}

test("a fix that would not parse is withdrawn, and the file's other fixes are made", async () => {
  const result = await plan("bad x bad bad", [[/x/g, () => "§"], ...BAD_TO_GOOD]);
  assert.equal(textOf(result), "good x good good");
  assert.deepEqual(
    result.declined.map(({ reason }) => reason),
    ["the changed file would not parse"],
  );
});

test("a fix that needs a file which is left alone changes no other file", async () => {
  const outside = join(folderWith({ "b.js": "" }), "b.js");
  const both = (at) => ({
    edits: [
      { ...at, text: "good" },
      { ...insert(0, "b"), file: outside },
    ],
  });
  const { changes, declined } = await plan("bad", [[/bad/g, both]]);
  assert.deepEqual(changes, []);
  assert.equal(declined[0].file, outside);
});

function assertApart(edits) {
  const sorted = edits.toSorted((a, b) => a.start - b.start);
  for (const [index, edit] of sorted.slice(1).entries()) assert.ok(sorted[index].end < edit.start);
}

test("any passes of edits add up to separate edits of the original text", () => {
  const cuts = fc.array(fc.tuple(fc.nat(4), fc.nat(3), fc.string({ maxLength: 4 })), { maxLength: 5 });
  const property = fc.property(fc.string({ maxLength: 30 }), fc.array(cuts, { maxLength: 5 }), (original, passes) => {
    const revision = new Revision(original);
    let expected = original;
    for (const pass of passes) {
      let end = 0;
      const edits = pass.map(([gap, length, text]) => {
        const start = Math.min(end + gap, expected.length);
        end = Math.min(start + length, expected.length);
        return { file, start, end, text };
      });
      expected = applyEdits(expected, edits);
      revision.apply(edits.map((edit) => ({ edit, owners: new Set() })));
    }
    const edits = revision.edits.map(({ edit }) => edit);
    assert.equal(revision.text, expected);
    assert.equal(applyEdits(original, edits), expected);
    assertApart(edits);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("the findings' own edits give the plan's bytes, and a second run changes nothing", async () => {
  const rules = [
    [/ab/g, () => "c"],
    [/bc/g, () => "é"],
    [/c/g, (at) => ({ edits: [{ ...at, text: "d" }], support: [insert(0, "#")] })],
    [/(?<!<)d/g, around("<", ">")],
    [/x/g, () => "§"],
  ];
  const texts = fc.string({ unit: fc.constantFrom("a", "b", "c", "d", "x", " ", "\r\n", "😀"), maxLength: 20 });
  const property = fc.asyncProperty(texts, async (text) => {
    const result = await plan(text, rules);
    const edits = [...new Set(result.fixed.flatMap((each) => each.edits))];
    assertApart(edits);
    assert.equal(applyEdits(text, edits), textOf(result));
    assert.equal(textOf(result).replace(/[a-dé#<>]/g, ""), text.replace(/[a-d]/g, ""));
    assert.deepEqual((await plan(textOf(result), rules)).changes, []);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
