import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import {
  chmodSync,
  lstatSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { applyFixes } from "../../src/fix/index.ts";
import { folderWith } from "./support.js";
import { BAD_TO_GOOD, toyRequest } from "./toy.js";

const POSIX = { skip: process.platform === "win32" };
const FIXING = ["--import", import.meta.resolve("tsx"), join(import.meta.dirname, "fixing-process.js")];

function setUp(files) {
  const folder = folderWith(files);
  const paths = Object.keys(files).map((name) => join(folder, name));
  const contents = () =>
    Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));
  return { folder, paths, contents, request: (targets = [folder]) => toyRequest(targets, paths, BAD_TO_GOOD) };
}

test("a write keeps the BOM, mixed line ends, the mode and a link", POSIX, async () => {
  const { folder, paths, contents } = setUp({ "a.js": "\uFEFF#!x\r\né😀 bad\n\r" });
  const link = join(folder, "link.js");
  symlinkSync("a.js", link);
  chmodSync(paths[0], 0o751);
  await applyFixes(toyRequest([folder], [link], BAD_TO_GOOD));
  assert.deepEqual(contents(), { "a.js": "\uFEFF#!x\r\né😀 good\n\r", "link.js": "\uFEFF#!x\r\né😀 good\n\r" });
  assert.equal(statSync(paths[0]).mode & 0o777, 0o751);
  assert.ok(lstatSync(link).isSymbolicLink());
});

for (const [title, name, content, reason, disturb] of [
  ["is not valid UTF-8", "a.js", Buffer.from("bad \xe9", "latin1"), /not valid UTF-8/],
  ["has a syntax error", "a.js", "bad §", /syntax error/],
  ["is read-only", "a.js", "bad", /read-only/, (path) => chmodSync(path, 0o444)],
  ["changed since it was read", "a.js", "bad", /changed while/, (path) => writeFileSync(path, "bad, edited")],
  ["is vendored", "vendor/a.js", "bad", /vendored/],
  ["is minified", "a.js", `bad;${"f(a);g(b);".repeat(200)}`, /minified/],
  ["is a bundle", "a.js", "// node_modules/left-pad/index.js\nbad", /bundle/],
]) {
  test(`a file that ${String(title)} is named and left alone, and the rest goes on`, async () => {
    const { paths, request } = setUp({ [name]: content, "b.js": "bad" });
    const made = request();
    disturb?.(paths[0]);
    const before = readFileSync(paths[0]);
    const { declined, scan } = await applyFixes(made);
    assert.deepEqual(readFileSync(paths[0]), before);
    assert.equal(readFileSync(paths[1], "utf8"), "good");
    assert.equal(declined[0].file, paths[0]);
    assert.match(declined[0].reason, reason);
    assert.equal(scan.findings.length, 1);
  });
}

test("a file that was removed is not brought back", async () => {
  const { paths, request, contents } = setUp({ "a.js": "bad" });
  const made = request();
  rmSync(paths[0]);
  assert.equal((await applyFixes(made)).declined[0].file, paths[0]);
  assert.deepEqual(contents(), {});
});

test("a vendored file that is named outright is fixed, and so is one with a long string", async () => {
  const { paths, request } = setUp({ "node_modules/a/a.js": "bad", "b.js": `bad "${"A".repeat(5000)}"` });
  assert.equal((await applyFixes(request(paths))).changes.length, 2);
});

test("nothing is written outside the targets, nor through a link that leads out of them", POSIX, async () => {
  const outside = setUp({ "a.js": "bad" });
  const folder = folderWith({});
  symlinkSync(outside.folder, join(folder, "linked"));
  const files = [...outside.paths, join(folder, "linked/a.js")];
  const { declined } = await applyFixes(toyRequest([folder], files, BAD_TO_GOOD));
  assert.deepEqual(
    declined.map(({ reason }) => reason),
    ["the file lies outside the paths that were named", "a link leads out of the paths that were named"],
  );
  assert.deepEqual(outside.contents(), { "a.js": "bad" });
});

test("a write that runs out of room halfway damages nothing and leaves nothing", POSIX, () => {
  const large = `bad${"\n".repeat(100_000)}`;
  const { paths, contents } = setUp({ "a.js": large, "b.js": "bad" });
  // A size limit fails as a full disk does: first a short write, then an error.
  const limited = ["-c", 'ulimit -f 50 && exec "$@"', "sh", process.execPath, ...FIXING, ...paths];
  const { stdout } = spawnSync("sh", limited, { encoding: "utf8", env: { ...process.env, TSX_DISABLE_CACHE: "1" } });
  assert.match(stdout, /size limit/);
  assert.deepEqual(contents(), { "a.js": large, "b.js": "good" });
});

test("a file in a read-only folder is left alone, and the rest goes on", POSIX, (t) => {
  const folder = folderWith({ "locked/a.js": "bad", "open/b.js": "bad" }, realpathSync(tmpdir()));
  const paths = ["locked/a.js", "open/b.js"].map((name) => join(folder, name));
  const modes = { ".": 0o755, locked: 0o555, open: 0o777, "locked/a.js": 0o666, "open/b.js": 0o666 };
  for (const [name, mode] of Object.entries(modes)) chmodSync(join(folder, name), mode);
  t.after(() => {
    chmodSync(join(folder, "locked"), 0o755);
    rmSync(folder, { recursive: true });
  });
  const env = { ...process.env, UNPRIVILEGED: "1" };
  const { stdout } = spawnSync(process.execPath, [...FIXING, ...paths], { encoding: "utf8", env });
  assert.match(stdout, /folder is read-only/);
  assert.deepEqual(
    paths.map((path) => readFileSync(path, "utf8")),
    ["bad", "good"],
  );
});

const signalled = (SIGNAL, paths) =>
  spawnSync(process.execPath, [...FIXING, ...paths], { env: { ...process.env, SIGNAL } });

test("an interrupt ends the run once the files are written", POSIX, () => {
  const { paths, contents } = setUp({ "a.js": "bad", "b.js": "bad" });
  assert.equal(signalled("SIGINT", paths).signal, "SIGINT");
  assert.deepEqual(contents(), { "a.js": "good", "b.js": "good" });
});

test("a kill changes no source file, and the next run clears up", POSIX, async () => {
  const { paths, contents, request } = setUp({ "a.js": "bad", "b.js": "bad" });
  assert.equal(signalled("SIGKILL", paths).signal, "SIGKILL");
  assert.deepEqual([contents()["a.js"], contents()["b.js"]], ["bad", "bad"]);
  await applyFixes(request());
  assert.deepEqual(contents(), { "a.js": "good", "b.js": "good" });
});

test("two runs at once give what one gives", async () => {
  const filesOf = (text) => Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`${index}.js`, text]));
  const { paths, contents } = setUp(filesOf("bad bad"));
  const runs = await Promise.all([1, 2].map(() => promisify(execFile)(process.execPath, [...FIXING, ...paths])));
  assert.deepEqual(
    runs.map(({ stdout }) => stdout.trim()),
    ["", ""],
  );
  assert.deepEqual(contents(), filesOf("good good"));
});
