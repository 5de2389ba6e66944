// A full check of a ten-tool server, beside two single calls with the Inspector's command line.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { codemod, repository, timeInTurns } from "../support/measure.js";
import { install } from "../support/peers.js";

export default function benchmark(scratch) {
  install(scratch, ["@modelcontextprotocol/inspector@2.19.0"]);
  const inspector = join(scratch, "node_modules/@modelcontextprotocol/inspector/clients/launcher/build/index.js");
  const isolated = ["env", `HOME=${scratch}`, "MCP_INSPECTOR_SECRET_STORE=memory", "MCP_AUTO_OPEN_ENABLED=false"];
  const call = ["--method", "tools/call", "--tool-name", "status", "--format", "json"];

  return ["1.32", "2"].map((sdk) => {
    const server = [process.execPath, join(repository, "fixtures/live/serve.js"), sdk, "stdio", "healthy"];
    const [node, ...probe] = codemod("probe", "--format", "json", "--", ...server);
    const [{ tools, calls }] = JSON.parse(execFileSync(node, probe, { encoding: "utf8" })).live.servers;
    const [ours, theirs] = timeInTurns([
      { command: [node, ...probe], exits: [0] },
      { command: [...isolated, node, inspector, "--cli", ...server, ...call], exits: [0] },
    ]);
    const work = `Live check on SDK ${sdk}: ${tools.length} tools, ${calls} calls, both eras`;
    return { work, value: ours, against: "two Inspector CLI calls", base: 2 * theirs, target: 1 };
  });
}
