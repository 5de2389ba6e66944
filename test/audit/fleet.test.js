import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { findProjects } from "../../src/audit/fleet.ts";
import { Progress } from "../../src/audit/progress.ts";
import { auditProjects } from "../../src/audit/run.ts";
import { relativePath } from "../../src/project/paths.ts";
import { ROOT } from "../support/fixtures.js";
import { audit, folderOf, packageFiles, run, serverSource } from "./support.js";

const pathsOf = (folder, ...named) => findProjects(named, folder).map(({ path }) => relativePath(folder, path));
const rowsOf = ({ servers }) => servers.map(({ path, error }) => (error ? `${path}: ${error}` : path));

describe("finding projects", () => {
  const folder = folderOf({
    ...packageFiles("team/a"),
    ...packageFiles("mono/packages/b"),
    ...packageFiles("mono/packages/c"),
    "mono/package.json": { workspaces: ["packages/*"] },
    "clone/.git/HEAD": "",
    "clone/src/server.js": serverSource("clone"),
    ...packageFiles("clone/vendored"),
    "clone/vendored/.git": "",
    ...packageFiles("clone/test/sample"),
    "loose/lib/server.js": serverSource("loose"),
    ...packageFiles("node_modules/installed"),
    "package.json": { private: true },
  });
  symlinkSync(folder, join(folder, "team/loop"), "junction");

  test("each server of packages, monorepos, clones and loose files is one row", async () => {
    const { report } = await audit(folder);
    assert.deepEqual(report.servers.map(({ name }) => name).sort(), [
      "clone",
      "clone/vendored",
      "loose",
      "mono/packages/b",
      "mono/packages/c",
      "team/a",
    ]);
  });

  test("paths in one workspace are one project, and a path named twice counts once", () => {
    assert.deepEqual(pathsOf(folder, "mono/packages/b", "mono/packages/c", "team", "team/a"), ["mono", "team/a"]);
  });

  test("a manifest that only holds projects does not make them one", () => {
    const holder = folderOf({ "package.json": {}, "eslint.config.js": "", ...packageFiles("a"), ...packageFiles("b") });
    assert.deepEqual(pathsOf(holder, "."), ["a", "b"]);
  });

  test("a named file is audited alone", async () => {
    assert.deepEqual(rowsOf((await audit(folder, "mono/packages/c/server.js")).report), ["mono/packages/c"]);
  });
});

describe("failures", { concurrency: 2 }, () => {
  test("a failing project is a row with its cause, even in a monorepo, and the rest goes on", async () => {
    const { status, report } = await audit(
      folderOf({
        ...packageFiles("good"),
        "manifest/package.json": "{",
        "mono/package.json": { workspaces: ["*"] },
        ...packageFiles("mono/bad"),
        "mono/bad/mcp-codemod.json": { colour: true },
        ...packageFiles("mono/good"),
        "site/package.json": {},
      }),
    );
    assert.equal(status, 1);
    assert.match(
      rowsOf(report).join("\n"),
      /^good\nmanifest: .*manifest\/package\.json.*\nmono\/bad: bad config in mono\/bad\/mcp-codemod\.json.*\nmono\/good$/,
    );
    assert.ok(report.withoutServer.includes("site"));
  });

  test(
    "a folder that cannot be listed is a row",
    { skip: !process.getuid?.() && "needs a user whom modes bind" },
    async () => {
      const folder = folderOf({ ...packageFiles("good"), ...packageFiles("locked") });
      chmodSync(join(folder, "locked"), 0);
      const { report } = await audit(folder).finally(() => chmodSync(join(folder, "locked"), 0o700));
      assert.deepEqual(rowsOf(report), ["good", "locked: the folder cannot be read: permission denied"]);
    },
  );

  test("a project past the limit of memory or time is a row", async () => {
    const cwd = folderOf({
      ...packageFiles("huge", "huge", "server.server.ping({ a: [1, 2] });\n".repeat(60_000)),
      ...packageFiles("small"),
    });
    const rows = async (limits, live) =>
      (await auditProjects(findProjects(["."], cwd), { cwd, jobs: 1, limits, live })).flatMap(rowsOf);
    assert.deepEqual(await rows({ heapMb: 40, seconds: 300 }), [
      "huge: the analysis needs more than 40 MB of memory",
      "small",
    ]);
    for (const live of [undefined, {}]) {
      const [first] = await rows({ heapMb: 512, seconds: 0.001 }, live);
      assert.equal(first, "huge: the analysis takes more than 0.001 seconds");
    }
  });

  for (const [args, message] of [
    [["site"], /no MCP server found in site/],
    [["nowhere"], /cannot read nowhere: no such file/],
    [["--shard", "3/2"], /--shard takes I\/N/],
    [["--jobs", "0"], /--jobs takes a whole number/],
    [["--format", "sarif"], /choose from text, json, markdown, html, csv/],
    [["--env", "A=1"], /--env needs --live/],
    [["site", "newer.json"], /either folders or JSON reports/],
    [["newer.json"], /version 2, which needs a newer/],
    [["scan.json"], /scan\.json is not a report of `audit --format json`/],
    [["cut.json"], /cannot read the report cut\.json/],
  ]) {
    const folder = folderOf({
      "site/package.json": {},
      "newer.json": { version: 2 },
      "scan.json": { version: 1, findings: [] },
      "cut.json": "{",
    });
    test(`audit ${args.join(" ")} exits with 2`, async () => {
      const { status, stderr } = await run(folder, "audit", ...args);
      assert.equal(status, 2);
      assert.match(stderr, message);
    });
  }
});

test("merged shards equal the single run, and a missing one is refused", async () => {
  const folder = folderOf({ "broken/package.json": "{" }, "fleet");
  const reports = folderOf();
  const files = [1, 2, 3].map((index) => join(reports, `${index}.json`));
  const whole = await audit(folder);
  await Promise.all(files.map((file, index) => audit(folder, "--shard", `${index + 1}/3`, "--output", file)));
  const sizes = files.map((file) => JSON.parse(readFileSync(file, "utf8")).servers.length);
  assert.equal(sizes[0] + sizes[1] + sizes[2], whole.report.servers.length);
  writeFileSync(files[0], `\uFEFF${readFileSync(files[0], "utf8")}`);
  const merged = await audit(reports, ...files.toReversed());
  assert.deepEqual([merged.status, merged.stdout], [whole.status, whole.stdout]);

  const partial = await audit(reports, files[0], files[2]);
  assert.equal(partial.status, 2);
  assert.match(partial.stderr, /shard 2\/3 is missing/);
  assert.equal((await audit(folder, "--shard", "99/99")).status, 0);
});

test("each patch applies alone, and cures its finding", async () => {
  const folder = folderOf({}, "fleet");
  const today = async () =>
    (await audit(folder, "orders")).report.servers[0].findings.filter(({ when }) => when === "now");
  const [write, gap] = await today();
  execFileSync("git", ["apply", "--check"], { cwd: folder, input: gap.patch });
  execFileSync("git", ["apply"], { cwd: folder, input: write.patch });
  assert.deepEqual(
    (await today()).map(({ rule }) => rule),
    [gap.rule],
  );
});

test("a fix that --fix would decline is left to a person", async () => {
  const folder = folderOf(packageFiles("kept", "kept", 'console.log("up");'));
  chmodSync(join(folder, "kept/server.js"), 0o444);
  const [{ resolvedBy, notFixed, patch }] = (await audit(folder)).report.servers[0].findings;
  assert.deepEqual([resolvedBy, notFixed, patch], ["person", "the file is read-only", undefined]);
});

test("--live adds what each server negotiates, and only --live starts one", async () => {
  const folder = folderOf(
    packageFiles("secret", "secret", 'if (!process.env.TOKEN) throw new Error("TOKEN is not set");'),
    "fleet",
  );
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"), "junction");
  const live = async (...args) =>
    Object.fromEntries((await audit(folder, ...args)).report.servers.map(({ name, live }) => [name, live]));
  const { files, status, secret } = await live("--live", "platform", "secret");
  assert.deepEqual([files, status], [{ revisions: ["2025-11-25"] }, { revisions: ["2025-11-25", "2026-07-28"] }]);
  assert.match(secret.error, /TOKEN is not set/);
  assert.deepEqual(await live("--live", "--env", "TOKEN=1", "secret"), { secret: { revisions: ["2025-11-25"] } });
  assert.deepEqual(await live("secret"), { secret: undefined });
});

test("progress is redrawn in a terminal, and then cleared", (t) => {
  const { TERM = "" } = process.env;
  t.after(() => (process.env.TERM = TERM));
  process.env.TERM = "xterm";
  const written = [];
  const progress = new Progress({ isTTY: true, columns: 80, write: (text) => written.push(text) }, 2);
  progress.advance("orders\x1B[31m");
  progress.finish();
  assert.deepEqual(written.slice(1), [
    `\r\x1B[2K${"█".repeat(10)}${"░".repeat(10)} 1/2 projects  orders\\u001b[31m`,
    "\r\x1B[2K",
  ]);
});
