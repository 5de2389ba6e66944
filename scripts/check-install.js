// Installs the last commit as users would, from a git URL and from a tarball, and uses what was installed.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { demoServer, repository, scratchDir } from "../test/cli/support.js";

const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, encoding: "utf8" });
const quiet = ["--no-audit", "--no-fund", "--loglevel=error"];

const sources = {
  "a git URL": () => `git+${pathToFileURL(repository).href}`,
  "npm pack": (t) => {
    const clone = scratchDir(t);
    run(clone, "git", "clone", "--quiet", repository, ".");
    run(clone, "npm", "ci", "--ignore-scripts", ...quiet);
    return join(clone, run(clone, "npm", "pack", "--silent").trim().split("\n").at(-1));
  },
};

for (const [name, sourceOf] of Object.entries(sources)) {
  await test(`installed from ${name}, it fixes a server`, (t) => {
    const cwd = scratchDir(t, {
      "package.json": '{ "type": "module" }',
      "src/server.js": demoServer,
      "use.ts": 'import { scan } from "mcp-codemod";\nexport const rule: string = (await scan()).findings[0]!.rule;\n',
    });
    run(cwd, "npm", "install", ...quiet, sourceOf(t));
    const bin = (command) => join(cwd, "node_modules/.bin", command);

    const count = 'import { scan } from "mcp-codemod"; console.log((await scan(["src"])).findings.length)';
    assert.equal(run(cwd, process.execPath, "--input-type=module", "--eval", count), "3\n");
    run(cwd, bin("tsc"), "--noEmit", "--strict", "--module", "nodenext", "use.ts");
    assert.match(run(cwd, bin("mcp-codemod"), "--fix", "src"), /Fixed 3 faults/);
    assert.match(readFileSync(join(cwd, "src/server.js"), "utf8"), /console\.error\("The orders server/);
    assert.match(run(cwd, bin("mcp-fix"), "explain", "stdout-write"), /^# stdout-write/);
  });
}
