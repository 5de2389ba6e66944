import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parse } from "yaml";
import { ROOT } from "../support/fixtures.js";
import { folderOf, run } from "./support.js";

test("the steps of the sharded workflow give the page and the summary of a single run", async () => {
  const { shard, report } = parse(/```yaml\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/audit.md"), "utf8"))[1]).jobs;
  const bin = "node_modules/.bin/mcp-codemod";
  const cwd = folderOf({ [bin]: `#!/bin/sh\nexec "$NODE" "$CLI" "$@"\n` });
  chmodSync(join(cwd, bin), 0o755);
  cpSync(join(ROOT, "fixtures/audit/fleet"), join(cwd, "servers"), { recursive: true });
  const statusesOf = ({ steps }, variables) => {
    const env = { ...process.env, NODE: process.execPath, CLI: join(ROOT, "dist/cli.js"), ...variables };
    const own = steps.filter((step) => step.run?.startsWith(bin));
    return own.map((step) => spawnSync("bash", ["-ec", step.run], { cwd, env }).status);
  };

  for (const SHARD of shard.strategy.matrix.shard) assert.deepEqual(statusesOf(shard, { SHARD }), [0]);
  assert.deepEqual(statusesOf(report, { GITHUB_STEP_SUMMARY: "summary.md" }), [0, 1]);
  for (const [format, file] of Object.entries({ html: "audit.html", markdown: "summary.md" })) {
    assert.equal(
      readFileSync(join(cwd, file), "utf8"),
      (await run(cwd, "audit", "servers", "--format", format)).stdout,
    );
  }
});
