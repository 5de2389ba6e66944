import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchDir } from "../cli/support.js";
import { filler, manifest, server, TestRepository } from "./repository.js";

const OLD = 'console.log("old");';
const NEW = 'console.log("new");';
const base = { "src/index.ts": server([OLD]) };

test("reports what the branch added, and not what only moved or was reformatted", async (t) => {
  const moved = server([NEW, ...filler("a"), "console.log(", "  'old',", ")"]).replaceAll("\n", "\r\n");
  const repository = TestRepository.withChange(t, base, { "src/index.ts": `\uFEFF${moved}` });
  const { code, found, stdout } = await repository.scan(["--since", "main"]);
  assert.deepEqual(found, [`src/index.ts: ${NEW}`]);
  assert.equal(JSON.parse(stdout).known, 1);
  assert.equal(code, 1);
});

test("a renamed file brings nothing new, even when only its new name is scanned", async (t) => {
  const repository = TestRepository.withChange(t, base, { "src/index.ts": null, "app/main é.ts": server([OLD]) });
  assert.equal((await repository.scan([])).code, 1);
  for (const paths of [[], ["app"], ["app/main é.ts"]]) {
    const { code, found } = await repository.scan([...paths, "--since", "main"]);
    assert.deepEqual({ code, found }, { code: 0, found: [] });
  }
});

test("reports an untouched write that the change made reachable", async (t) => {
  const repository = TestRepository.withChange(
    t,
    { "src/index.ts": server(), "src/banner.ts": `export function banner() {\n  ${OLD}\n}\n` },
    { "src/index.ts": server(["banner();"], ['import { banner } from "./banner.js";']) },
  );
  assert.deepEqual((await repository.scan(["--since", "main"])).found, [`src/banner.ts: ${OLD}`]);
});

test("of two identical lines, the added one is reported", async (t) => {
  const repository = TestRepository.withChange(
    t,
    { "src/index.ts": server([...filler("a"), OLD]) },
    { "src/index.ts": server([OLD, ...filler("a"), OLD]) },
  );
  const { findings } = JSON.parse((await repository.scan(["--since", "main"])).stdout);
  assert.deepEqual(
    findings.map(({ line }) => line),
    [5],
  );
});

test("fixing one fault does not excuse another", async (t) => {
  const repository = TestRepository.withChange(t, base, { "src/index.ts": server([NEW]) });
  assert.deepEqual((await repository.scan(["--since", "main"])).found, [`src/index.ts: ${NEW}`]);
});

test("a fault that the base fixed after the branch left it is not the branch's", async (t) => {
  const repository = TestRepository.withChange(t, base, { "notes.md": "text" });
  repository.git("switch", "--quiet", "main");
  repository.commit({ "src/index.ts": server() });
  repository.git("switch", "--quiet", "change");
  assert.equal((await repository.scan(["--since", "main"])).code, 0);
});

test("counts uncommitted work, and leaves the tree, the index and the temporary folder as they were", async (t) => {
  const repository = TestRepository.create(t, base);
  repository.write({ "src/index.ts": server([OLD], ['import "./extra.js";']), "src/extra.ts": `${NEW}\n` });
  const state = () => [
    statSync(join(repository.dir, ".git/index")).mtimeMs,
    readdirSync(repository.dir, { recursive: true }),
    repository.read("src/index.ts"),
  ];
  const [before, temporary] = [state(), scratchDir(t)];
  const { found } = await repository.scan(["--since", "HEAD"], { env: { TMPDIR: temporary } });
  assert.deepEqual(found, [`src/extra.ts: ${NEW}`]);
  assert.deepEqual(state(), before);
  assert.deepEqual(readdirSync(temporary), []);
});

test("a subfolder is compared under the variables that git gives a hook", async (t) => {
  const base = { "src/index.ts": server(['console.log("old");']) };
  const change = { "src/index.ts": server(['console.log("old");', 'console.log("new");']) };
  const repository = TestRepository.withChange(t, base, change);
  const env = { GIT_DIR: ".git", GIT_INDEX_FILE: ".git/index" };
  const { found } = await repository.scan(["src", "--since", "main"], { env });
  assert.deepEqual(found, ['src/index.ts: console.log("new");']);
});

test("--fix repairs only the new findings", async (t) => {
  const repository = TestRepository.withChange(t, base, { "src/index.ts": server([OLD, NEW]) });
  assert.equal((await repository.run(["--since", "main", "--fix"])).code, 0);
  assert.equal(repository.read("src/index.ts"), server([OLD, 'console.error("new");']));
});

test("both sides are judged by today's config", async (t) => {
  const repository = TestRepository.withChange(
    t,
    { ...base, "mcp-codemod.json": '{ "rules": { "stdout-write": "off" }, "typo": true }' },
    { "mcp-codemod.json": "{}", "src/index.ts": server([OLD, NEW]) },
  );
  assert.deepEqual((await repository.scan(["--since", "main"])).found, [`src/index.ts: ${NEW}`]);
});

test("in a workspace, the base is read with its own version of a linked package", async (t) => {
  const library = (call) => `export function start(report) {\n  ${call}\n}\n`;
  const repository = TestRepository.withChange(
    t,
    {
      ".gitignore": "node_modules\n",
      "package.json": '{ "workspaces": ["packages/*"] }',
      "packages/lib/package.json": '{ "name": "@acme/lib", "type": "module", "main": "index.js" }',
      "packages/lib/index.js": library(""),
      "packages/app/package.json": manifest({ dependencies: { "@acme/lib": "*" } }),
      "packages/app/index.ts": server([OLD, `start(() => {\n${NEW}\n});`], ['import { start } from "@acme/lib";']),
    },
    { "packages/lib/index.js": library("report();") },
  );
  mkdirSync(join(repository.dir, "node_modules/@acme"), { recursive: true });
  symlinkSync("../../packages/lib", join(repository.dir, "node_modules/@acme/lib"));
  const { found } = await repository.scan(["--since", "main"], { folder: "packages/app" });
  assert.deepEqual(found, [`index.ts: ${NEW}`]);
});

test("a fault that an upgrade brings is new, though the new version is the one installed", async (t) => {
  const source = server([], ['import dotenv from "dotenv";', "dotenv.config();"]);
  const repository = TestRepository.withChange(
    t,
    {
      ".gitignore": "node_modules\n",
      "package.json": manifest({ dependencies: { dotenv: "16.4.0" } }),
      "index.ts": source,
    },
    { "package.json": manifest({ dependencies: { dotenv: "17.2.0" } }) },
  );
  repository.write({ "node_modules/dotenv/package.json": '{ "name": "dotenv", "version": "17.2.0" }' });
  assert.deepEqual((await repository.scan(["--since", "main"])).found, ["index.ts: dotenv.config();"]);
});

test("an old fault that is reached through a generated file is not new", async (t) => {
  const repository = TestRepository.create(t, {
    ".gitignore": "generated\n",
    "generated/start.ts": 'import { banner } from "../src/banner.js";\nbanner();\n',
    "src/banner.ts": `export function banner() {\n  ${OLD}\n}\n`,
    "src/index.ts": server([], ['import "../generated/start.js";']),
  });
  assert.equal((await repository.scan([])).code, 1);
  assert.equal((await repository.scan(["--since", "HEAD"])).code, 0);
});

test("an old fault in a submodule is not new", async (t) => {
  const repository = TestRepository.create(t, {});
  repository.git("submodule", "add", "--quiet", TestRepository.create(t, base).dir, "inner");
  repository.commit();
  assert.equal((await repository.scan([])).code, 1);
  assert.equal((await repository.scan(["--since", "HEAD"])).code, 0);
});

test("says what to do about a shallow clone, a wrong name and a folder outside git", async (t) => {
  const origin = TestRepository.withChange(t, base, { "src/index.ts": server([OLD, NEW]) });
  origin.commit();
  const shallow = origin.clone(t, "--depth=1", "--no-single-branch");
  const plain = new TestRepository(scratchDir(t));
  plain.write(base);
  for (const { repository, ref, message } of [
    { repository: shallow, ref: "HEAD~1", message: /shallow.*git fetch --unshallow.*fetch-depth: 0/ },
    { repository: shallow, ref: "origin/main", message: /shallow.*git fetch --unshallow.*fetch-depth: 0/ },
    { repository: origin, ref: "mian", message: /no commit "mian"/ },
    { repository: origin, ref: "-h", message: /no commit "-h"/ },
    { repository: plain, ref: "main", message: /not a git repository/ },
  ]) {
    const { code, stderr } = await repository.run([`--since=${ref}`], { env: { LC_ALL: "C" } });
    assert.match(stderr, message);
    assert.equal(code, 2);
  }
});

test("a shallow clone is enough when it has the commit's parent", async (t) => {
  const origin = TestRepository.withChange(t, base, { "src/index.ts": server([OLD, NEW]) });
  const shallow = origin.clone(t, "--depth=1", "--no-single-branch");
  assert.deepEqual((await shallow.scan(["--since", "origin/main"])).found, [`src/index.ts: ${NEW}`]);
});

/** Sets each git setting to a script that leaves a file behind, and returns that file's path. */
function tripwire(t, repository, settings) {
  const dir = scratchDir(t);
  const script = `#!/bin/sh\ntouch '${dir}/ran'\nexit 1\n`;
  for (const name of ["program", "post-checkout", "post-index-change", "reference-transaction"]) {
    writeFileSync(join(dir, name), script, { mode: 0o755 });
  }
  for (const setting of settings) repository.git("config", setting, `'${dir}/program'`);
  repository.git("config", "core.hooksPath", dir);
  return join(dir, "ran");
}

test("starts none of the programs that the repository configures", async (t) => {
  const repository = TestRepository.withChange(
    t,
    { ...base, ".gitattributes": "* filter=own diff=own export-ignore\n" },
    { "src/index.ts": null, "src/main.ts": server([OLD, NEW]) },
  );
  const ran = tripwire(t, repository, [
    "filter.own.clean",
    "filter.own.smudge",
    "filter.own.process",
    "diff.own.textconv",
    "diff.own.command",
    "diff.external",
    "core.fsmonitor",
    "core.pager",
  ]);
  assert.deepEqual((await repository.scan(["--since", "main"])).found, [`src/main.ts: ${NEW}`]);
  assert.equal(existsSync(ran), false);
  assert.throws(() => repository.git("status"));
  assert.equal(existsSync(ran), true, "git's own commands do start them");
});

test("a partial clone is not fetched into", async (t) => {
  const origin = TestRepository.withChange(t, base, { "src/index.ts": server([NEW]) });
  origin.git("config", "uploadpack.allowFilter", "true");
  const partial = origin.clone(t, "--filter=blob:none");
  const ran = tripwire(t, partial, ["remote.origin.uploadpack"]);
  const { code, stderr } = await partial.run(["--since", "origin/main"]);
  assert.match(stderr, /partial clone/);
  assert.equal(code, 2);
  assert.equal(existsSync(ran), false);
});
