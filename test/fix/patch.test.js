import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { patchOf, planFixes } from "../../src/fix/index.ts";
import { folderWith } from "./support.js";
import { toyRequest } from "./toy.js";

const RULES = [
  [/bad/g, () => "good"],
  [/cut\r?\n/g, () => ""],
  [/add/g, () => "one\r\ntwo"],
];

/** Plans fixes for the files, has Git apply the patch in `cwd`, and compares the bytes. */
async function assertApplies(cwd, paths) {
  const { changes } = await planFixes(toyRequest([cwd], paths, RULES));
  assert.equal(changes.length, paths.length);
  execFileSync("git", ["-c", "core.autocrlf=false", "apply", "--whitespace=nowarn"], {
    cwd,
    input: patchOf(changes, cwd),
  });
  for (const { file, before, after } of changes)
    assert.equal(readFileSync(file, "utf8"), (before.bom ? "\uFEFF" : "") + after);
}

test("Git applies the patch whatever the line ends, BOM and last line", async () => {
  const unit = fc.constantFrom("bad", "cut", "add", "é😀", "-- a", "\\", " ", "\n", "\n", "\r\n", "\r", "\f", "\u2028");
  const texts = fc.tuple(
    fc.constantFrom("", "\uFEFF"),
    fc.string({ unit, maxLength: 25 }),
    fc.string({ unit, maxLength: 25 }),
  );
  const samples = fc
    .sample(texts, { seed: 1, numRuns: 200 })
    .map(([bom, head, tail], index) => [`${index}.js`, `${bom}${head}bad${tail}`]);
  const folder = folderWith(Object.fromEntries(samples));
  await assertApplies(
    folder,
    samples.map(([name]) => join(folder, name)),
  );
});

test("Git finds odd paths and the file behind a link, from a folder inside a repository", async () => {
  const odd = process.platform === "win32" ? [] : ['a"b\\c.js', "tab\t.js", "end .js "];
  const names = ["my tools/a b.js", "道具/é.js", "real.js", ...odd];
  const root = folderWith(Object.fromEntries(names.map((name) => [`sub/${name}`, "bad\n"])));
  execFileSync("git", ["init", "--quiet"], { cwd: root });
  const cwd = join(root, "sub");
  symlinkSync("real.js", join(cwd, "link.js"));
  await assertApplies(
    cwd,
    names.map((name) => join(cwd, name.replace("real", "link"))),
  );
});
