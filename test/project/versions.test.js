import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { atLeast, compareVersions } from "../../src/model/version.ts";
import { loadProject } from "../../src/project/load.ts";
import { scratchDir } from "../cli/support.js";

const sdk = "@modelcontextprotocol/sdk";

function versionIn(t, files, range = "^1.2.0") {
  const dir = scratchDir(t, { "app/package.json": { name: "app", dependencies: { [sdk]: range } }, ...files });
  return loadProject(["app"], dir).packageOf(join(dir, "app")).versionOf(sdk);
}

const pnpmImporter = (name, version) =>
  `  ${name}:\n    dependencies:\n      '${sdk}':\n        specifier: ^1.2.0\n        version: ${version}(zod@3.25.76)\n\n`;

// Each also holds a newer version, for another package.
/** @type {[string, string, unknown][]} */
const lockfiles = [
  [
    "npm",
    "package-lock.json",
    { packages: { [`node_modules/${sdk}`]: { version: "1.20.0" }, [`app/node_modules/${sdk}`]: { version: "1.9.0" } } },
  ],
  ["pnpm", "pnpm-lock.yaml", `importers:\n\n${pnpmImporter(".", "1.20.0")}${pnpmImporter("app", "1.9.0")}`],
  [
    "yarn 1",
    "yarn.lock",
    `"${sdk}@^1.0.0", "${sdk}@^1.2.0":\r\n  version "1.9.0"\r\n\r\n"${sdk}@^1.20.0":\r\n  version "1.20.0"\r\n`,
  ],
  ["yarn 4", "yarn.lock", `"${sdk}@npm:^1.2.0":\n  version: 1.9.0\n\n"${sdk}@npm:^1.20.0":\n  version: 1.20.0\n`],
  [
    "bun",
    "bun.lock",
    `"app": {\n "name": "app",\n},\n "${sdk}": ["${sdk}@1.20.0", ""],\n "app/${sdk}": ["${sdk}@1.9.0", ""],\n`,
  ],
];

for (const [manager, name, content] of lockfiles) {
  test(`the lockfile of ${manager} gives the version`, (t) => assert.equal(versionIn(t, { [name]: content }), "1.9.0"));
}

test("the installed package comes before the lockfile", (t) => {
  const files = { [`node_modules/${sdk}/package.json`]: { version: "1.4.1" }, "yarn.lock": lockfiles[2][2] };
  assert.equal(versionIn(t, files), "1.4.1");
});

test("what is installed around a package yields to its own lockfile, and to a range that rules it out", (t) => {
  const around = { [`node_modules/${sdk}/package.json`]: { version: "1.32.3" } };
  assert.equal(versionIn(t, { ...around, "app/yarn.lock": lockfiles[2][2] }), "1.9.0");
  assert.equal(versionIn(t, around, "~1.12.1"), "1.12.1");
  assert.equal(versionIn(t, around, "catalog:"), "1.32.3");
});

test("a range gives the newest release that it is known to allow", (t) => {
  const expected = {
    "^1.2.0": "1.32.3",
    "~1.12.1": "1.12.1",
    "0.5.0": "0.5.0",
    latest: "1.32.3",
    "github:a/b": undefined,
  };
  for (const [range, version] of Object.entries(expected)) assert.equal(versionIn(t, {}, range), version);
});

test("versions compare by number", () => {
  assert.deepEqual(["1.10.0", "2.0.0-beta.1", "1.9"].sort(compareVersions), ["1.9", "1.10.0", "2.0.0-beta.1"]);
  assert.deepEqual([atLeast("1.9.0", "1.10"), atLeast("1.10.0", "1.10"), atLeast(undefined, "9")], [false, true, true]);
});
