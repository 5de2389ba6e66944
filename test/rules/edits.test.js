import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { diffLines } from "diff";
import { transformSync } from "esbuild";
import { DRESSES, dressFiles, dressFixture } from "../support/dress.js";
import { readFixture, ROOT, ruleFixtures } from "../support/fixtures.js";
import { findingsIn, runNode, workspaceOf } from "../support/workspace.js";

const fixtures = ruleFixtures();
const textsIn = (workspace) => fixtures.map((fixture) => readFixture(workspace.folderOf(fixture), fixture));

const workspace = workspaceOf(fixtures);
const errorsBefore = await typeErrors(workspace);
await workspace.fixSafe();
const afterSafe = textsIn(workspace);
await workspace.fixUnsafe();
const fixed = textsIn(workspace);
const errorsAfter = await typeErrors(workspace);
await workspace.fixUnsafe();
const secondReport = await workspace.fixSafe();
const afterSecondRun = textsIn(workspace);

const dressed = [];
for (const [name, dress] of Object.entries(DRESSES)) {
  const copy = workspaceOf(fixtures.map((fixture) => dressFixture(fixture, dress)));
  await copy.fixSafe();
  dressed.push({ name, dress, texts: textsIn(copy) });
}

/** The lines that `tsc --strict` prints for the TypeScript fixtures, all in one run. */
async function typeErrors({ root }) {
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: "nodenext", target: "es2023" };
  const types = { types: ["node"], typeRoots: [join(ROOT, "node_modules/@types")] };
  const config = "type-check.json";
  writeFileSync(join(root, config), JSON.stringify({ compilerOptions: { ...compilerOptions, ...types } }));
  const { stdout } = await runNode([join(ROOT, "node_modules/typescript/bin/tsc"), "-p", config], root);
  return stdout.split("\n").filter((line) => /error TS\d+/.test(line));
}

/** The errors that have no counterpart of the same file and code among the earlier ones. */
function newErrors({ id }) {
  const keyOf = (line) => line.replace(/\(.*?(TS\d+).*/, " $1");
  const earlier = errorsBefore.map(keyOf);
  return errorsAfter.filter((line) => {
    if (!line.startsWith(`${id}/`)) return false;
    const index = earlier.indexOf(keyOf(line));
    if (index >= 0) earlier.splice(index, 1);
    return index < 0;
  });
}

function changedLines(before, after) {
  return diffLines(before, after).flatMap(({ removed, value }) => (removed ? value.trimEnd().split("\n") : []));
}

const commentsIn = (text) => text.match(/ \/\/ .*/g) ?? [];

test("the type check sees the faults that a compiler can", () => {
  assert.ok(errorsBefore.some((line) => line.startsWith("missing-return.")));
  assert.deepEqual(
    errorsBefore.filter((line) => /TS2307|TS2688/.test(line)),
    [],
  );
});

fixtures.forEach((fixture, index) => {
  test(`the fix of ${fixture.id} does no damage`, () => {
    if (fixture.fix === "safe") assert.ok(!isDeepStrictEqual(afterSafe[index], fixture.files), "--fix changed nothing");
    else assert.deepEqual(afterSafe[index], fixture.files, "--fix alone changed it");

    for (const [file, text] of Object.entries(fixed[index])) {
      const original = fixture.files[file];
      transformSync(text, { loader: file.endsWith(".ts") ? "ts" : "js" });
      assert.deepEqual(
        changedLines(original, text).filter((line) => !/^import |\/\/ (expect|edited)/.test(line)),
        [],
      );
      assert.deepEqual(commentsIn(text), commentsIn(original));
    }
    assert.deepEqual(newErrors(fixture), []);
    assert.deepEqual(afterSecondRun[index], fixed[index], "a second run changed it");
    assert.deepEqual(
      findingsIn(secondReport, fixture).map(({ rule }) => rule),
      fixture.remaining,
    );
    for (const { name, dress, texts } of dressed) {
      assert.deepEqual(texts[index], dressFiles(afterSafe[index], dress), `The fix differs with ${name}`);
    }
  });
});
