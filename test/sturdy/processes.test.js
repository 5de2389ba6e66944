import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { cli, scratchDir } from "../cli/support.js";
import { runCapped, serverWith } from "./support.js";

const nodeArgs = ["--require", join(import.meta.dirname, "kill-at-start.cjs")];

test("a compiler that dies is one line that names the file, and nothing is written", (t) => {
  const dir = scratchDir(t, { "server.ts": serverWith() });
  const { status, stderr } = runCapped(dir, { nodeArgs, args: ["--fix"] });
  assert.equal(status, 2);
  assert.match(stderr, /^mcp-codemod: the TypeScript compiler stopped while reading .*server\.ts: .*\n$/);
  assert.equal(readFileSync(join(dir, "server.ts"), "utf8"), serverWith());
});

// The compiler shares the command's stderr, so `close` comes only when both processes have ended.
test("the compiler ends with a command that is killed", { timeout: 60_000 }, async (t) => {
  const dir = scratchDir(t, { "server.ts": serverWith() });
  const env = { ...process.env, KILL_COMMAND: "1" };
  const command = spawn(process.execPath, [...nodeArgs, cli], { cwd: dir, env });
  command.stderr.resume();
  assert.deepEqual(await once(command, "close"), [null, "SIGKILL"]);
});

test("closed pipes on both streams change no exit code", async (t) => {
  const command = spawn(process.execPath, [cli], { cwd: scratchDir(t, { "a.ts": "" }) });
  command.stdout.destroy();
  command.stderr.destroy();
  assert.deepEqual(await once(command, "exit"), [2, null]);
});
