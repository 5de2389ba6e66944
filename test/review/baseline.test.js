import assert from "node:assert/strict";
import { test } from "node:test";
import { scratchDir } from "../cli/support.js";
import { filler, manifest, server, TestRepository } from "./repository.js";

const OLD = 'console.log("old");';
const NEW = 'console.log("new");';
const USE = ["--baseline", "known.json"];
const UPDATE = [...USE, "--update-baseline"];

/** A baseline needs no git, so these folders have none. */
function folder(t, files) {
  const project = new TestRepository(scratchDir(t));
  project.write({ "package.json": manifest(), ...files });
  return project;
}

async function adopted(t, files) {
  const project = folder(t, files);
  assert.equal((await project.run(UPDATE)).code, 0);
  return project;
}

const filesIn = (project) => JSON.parse(project.read("known.json")).findings.map(({ file }) => file);

test("hides recorded findings through moves and renames, and shows the rest", async (t) => {
  const project = await adopted(t, { "src/index.ts": server([OLD]) });
  assert.equal(JSON.parse(project.read("known.json")).version, 1);
  project.write({
    "src/index.ts": null,
    "app/main.ts": server([NEW, ...filler("a"), OLD]),
    "known.json": `\uFEFF${project.read("known.json").replaceAll("\n", "\r\n")}`,
  });
  const { code, found, stderr } = await project.scan(USE);
  assert.deepEqual({ code, found, stderr }, { code: 1, found: [`app/main.ts: ${NEW}`], stderr: "" });
  const fromInside = await project.scan(["--baseline", "../known.json"], { folder: "app" });
  assert.deepEqual(fromInside.found, [`main.ts: ${NEW}`]);
});

test("reports a stale entry without failing, and an update drops it", async (t) => {
  const project = await adopted(t, { "src/index.ts": server([OLD, NEW]) });
  project.write({ "src/index.ts": server([NEW]) });
  const { code, stdout, stderr } = await project.scan(USE);
  assert.match(stderr, /stale baseline entry: stdout-write in src\/index\.ts/);
  const stale = JSON.parse(stdout).staleBaseline.map(({ rule, file }) => [rule, file]);
  assert.deepEqual(stale, [["stdout-write", "src/index.ts"]]);
  assert.equal(code, 0);
  await project.run(UPDATE);
  assert.deepEqual(filesIn(project), ["src/index.ts"]);
});

test("a run over some paths or rules neither blames nor drops the other entries", async (t) => {
  const project = await adopted(t, {
    "a/package.json": manifest(),
    "a/index.ts": server([OLD]),
    "b/package.json": manifest(),
    "b/index.ts": server([OLD]),
  });
  const before = project.read("known.json");
  for (const narrow of [["a"], ["--rule", "missing-return"]]) {
    assert.equal((await project.run([...narrow, ...USE])).stderr, "");
    await project.run([...narrow, ...UPDATE]);
    assert.equal(project.read("known.json"), before);
  }
  project.write({ "a/index.ts": server([OLD, OLD]) });
  assert.equal((await project.scan(["a", ...USE])).found.length, 1, "b's entry does not cover a copy in a");
});

test("an update that finds no server keeps the file", async (t) => {
  const project = await adopted(t, { "src/index.ts": server([OLD]) });
  project.write({ "src/index.ts": "export {};\n" });
  assert.equal((await project.run(UPDATE)).code, 2);
  assert.deepEqual(filesIn(project), ["src/index.ts"]);
});

test("refuses a file that is not a baseline of this version, and never overwrites it", async (t) => {
  const project = folder(t, { "src/index.ts": server([OLD]) });
  assert.match((await project.run(USE)).stderr, /no baseline known\.json; add --update-baseline/);
  assert.match((await project.run(["--update-baseline"])).stderr, /needs --baseline FILE/);
  assert.match((await project.run([...UPDATE, "--since", "main"])).stderr, /cannot be combined/);
  for (const [text, message] of [
    ['{ "version": 2, "findings": [] }', /version 2.*upgrade/],
    ['{ "version": 1, "findings": [{ "rule": "stdout-write" }] }', /entry 1/],
    [manifest(), /not made by --update-baseline/],
    ["<<<<<<< HEAD", /cannot use known\.json as a baseline/],
  ]) {
    project.write({ "known.json": text });
    const { code, stderr } = await project.run(UPDATE);
    assert.match(stderr, message);
    assert.equal(code, 2);
    assert.equal(project.read("known.json"), text);
  }
});
