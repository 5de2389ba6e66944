// Installs pinned MCP servers from npm into a temporary folder, starts them, and checks that nothing is reported.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { install } from "../bench/support/peers.js";
import { folder, report } from "../test/live/support.js";

await test("the published reference servers raise no alarm", async (t) => {
  const [cwd, data] = [folder(t), folder(t)];
  // Generated paths are "example", so with this file some reads succeed.
  writeFileSync(join(data, "example"), "one\ntwo\n");
  const servers = {
    filesystem: { args: [data], flags: ["--call-all"] },
    memory: { flags: ["--call-all", "--env", `MEMORY_FILE_PATH=${join(data, "memory.jsonl")}`] },
    // Not --call-all: one of its other tools fetches from the internet.
    everything: { flags: ["--call", "toggle-simulated-logging"] },
  };
  install(
    cwd,
    Object.keys(servers).map((name) => `@modelcontextprotocol/server-${name}@2026.8.31`),
  );

  for (const [name, { args = [], flags }] of Object.entries(servers)) {
    const script = `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`;
    for (const [mode, ...words] of [["probe"], ["--live", script]]) {
      await t.test(`server-${name} under ${mode}`, async (inner) => {
        const run = await report([mode, ...words, ...flags, "--", process.execPath, script, ...args], { cwd });
        const [{ tools, calls }] = run.live.servers;
        inner.diagnostic(`${tools.length} tools, ${calls} calls`);
        assert.deepEqual([run.findings, run.code], [[], 0]);
        assert.ok(tools.length >= 9 && calls > tools.length);
      });
    }
  }
});
