import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export const repository = join(import.meta.dirname, "../..");
export const cli = join(repository, "dist/cli.js");
export const demoServer = readFileSync(join(repository, "fixtures/demo/server.js"), "utf8");

/** A folder with some files, removed when the test ends. A value that is not text is written as JSON. */
export function scratchDir(t, files = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "mcp codemod ")));
  t.after(() => rmSync(dir, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), typeof content === "string" ? content : JSON.stringify(content));
  }
  return dir;
}

export function run(cwd, ...args) {
  const env = { ...process.env, FORCE_COLOR: undefined };
  return spawnSync(process.execPath, [cli, ...args], { cwd, env, encoding: "utf8" });
}

export function runJson(cwd, ...args) {
  return JSON.parse(run(cwd, ...args, "--format", "json").stdout);
}
