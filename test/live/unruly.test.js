import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { CLI, folder, probe, scripted, served } from "./support.js";

/** One era is enough here, and SDK 2 is asked in the one that the others lack. */
const ERA = { 1.12: "2025-03-26", 1.32: "2025-11-25", 2: "2026-07-28" };
const errorsOf = ({ findings }) => findings.filter(({ severity }) => severity === "error");

function assertAllGone(file) {
  const pids = readFileSync(file, "utf8").trim().split("\n");
  const { stdout } = spawnSync("ps", ["-o", "pid=,stat=", "-p", pids.join(",")], { encoding: "utf8" });
  const living = stdout.split("\n").filter((line) => /\d+ +[^Z ]/.test(line));
  for (const line of living) process.kill(Number.parseInt(line), "SIGKILL");
  assert.deepEqual([pids.length, living], [3, []]);
}

describe("servers that misbehave", { concurrency: 3 }, () => {
  for (const [sdk, revision] of Object.entries(ERA)) {
    for (const transport of ["stdio", "http"]) {
      const check = (toolSet, ...flags) =>
        probe(
          served(sdk, transport, toolSet),
          "--protocol",
          revision,
          ...(transport === "http" ? ["--http"] : []),
          ...flags,
        );

      test(`SDK ${sdk} over ${transport}: a crash is reported, and the other tools are still checked`, async () => {
        const { faults, findings, live } = await check("crashing");
        assert.deepEqual(faults, ["crash: tool-timeout"]);
        assert.match(findings[0].message, /dead: it exited with code 3/);
        assert.equal(findings[0].evidence.stderr, "out of cheese");
        assert.equal(live.servers[0].calls, 2);
      });

      test(`SDK ${sdk} over ${transport}: a slow tool is told from a dead server, and is called once`, async () => {
        const run = await check("hanging", "--timeout", "8");
        const [slow, blocked, ...others] = errorsOf(run);
        assert.match(slow.message, /Progress arrived once, and the server is alive/);
        assert.match(blocked.message, /No progress arrived, and the server is dead or blocked/);
        assert.deepEqual([others, run.live.servers[0].calls], [[], 3]);
      });
    }

    test(`SDK ${sdk}: a flood, an endless line and a large result each meet their limit`, async () => {
      const { findings, live } = await probe(served(sdk, "stdio", "flooding"), "--protocol", revision);
      const limits = findings.filter(({ rule }) => rule === "oversized-result");
      assert.deepEqual(
        limits.map(({ tool, severity, message }) => [tool, severity, /\d+( MiB)?/.exec(message)[0]]),
        [
          ["lines", "error", "20000"],
          ["endless", "error", "64 MiB"],
          ["large", "warning", "1 MiB"],
        ],
      );
      assert.equal(live.servers[0].calls, 4);
    });
  }

  for (const [sdk, toolSet, ending] of [
    ["1.12", "leaving", "a normal end"],
    ["1.32", "leavingAndHanging", "a timeout"],
    ["2", "leavingAndCrashing", "a crash"],
  ]) {
    const skip = toolSet === "leavingAndCrashing" && process.platform !== "linux";
    test(`no grandchild is left after ${ending}`, { skip }, async (t) => {
      const pids = join(folder(t), "pids");
      await probe(served(sdk, "stdio", toolSet), "--env", `PIDS=${pids}`, "--protocol", ERA[sdk], "--timeout", "8");
      assertAllGone(pids);
    });
  }

  test("no grandchild is left after Ctrl-C", async (t) => {
    const pids = join(folder(t), "pids");
    const command = served("1.32", "stdio", "leavingAndHanging");
    const check = spawn(process.execPath, [CLI, "probe", "--env", `PIDS=${pids}`, "--", ...command]);
    while (!existsSync(pids) && check.exitCode === null) await sleep(100);
    check.kill("SIGINT");
    assert.deepEqual(await once(check, "exit"), [null, "SIGINT"]);
    assertAllGone(pids);
  });

  test("JSON nested past the limit is refused", async () => {
    const raw = `{"jsonrpc":"2.0","id":$ID,"result":{"content":[],"a":${"[".repeat(20_000)}${"]".repeat(20_000)}}}\n`;
    const { findings } = await probe(scripted({ tools: [{ name: "deep", raw }] }));
    assert.deepEqual(
      findings.map(({ message }) => message),
      ["The session was stopped, because the server sent JSON nested more than 500 deep"],
    );
  });
});
