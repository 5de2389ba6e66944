import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { buildSync } from "esbuild";
import { folder, report } from "./support.js";

const SERVER = `import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import pino from "pino";
import { greet } from "../lib/node_modules/chatty/index.js";

interface Erased {
  by: "the compiler, which moves every line below";
}
const logger = pino();
const tools: Record<string, () => unknown> = {
  direct: () => console.log("direct"),
  logger: () => logger.info("logged"),
  dependency: () => greet(),
  shell: () => spawnSync("echo", ["from a child"], { stdio: "inherit" }),
  worker: () => once(new Worker("console.log('from a worker')", { eval: true, execArgv: [] }), "exit"),
  later: () => console.log("after the worker"),
  piped: () => spawnSync(process.execPath, ["-p", "'not on the wire'"]),
};
const server = new McpServer({ name: "noisy", version: "1.0.0" });
for (const [name, run] of Object.entries(tools)) {
  server.registerTool(name, { annotations: { readOnlyHint: true } }, async () => (await run(), { content: [] }));
}
await server.connect(new StdioServerTransport());
`;
const FILES = {
  "package.json": { type: "module" },
  "src/server.ts": SERVER,
  "lib/node_modules/chatty/index.js": 'console.log("loaded");\nexports.greet = () => console.log("hello");\n',
};
const lineOf = (text) => `src/server.ts:${SERVER.split("\n").findIndex((line) => line.includes(text)) + 1}`;

for (const sourcemap of ["linked", "inline", "loader"]) {
  test(`stray output is traced to its source line (${sourcemap} source map)`, async (t) => {
    const cwd = folder(t, FILES);
    const command = sourcemap === "loader" ? ["--import", "tsx", "src/server.ts"] : ["dist/server.js"];
    if (sourcemap !== "loader") {
      buildSync({ entryPoints: [join(cwd, "src/server.ts")], outdir: join(cwd, "dist"), format: "esm", sourcemap });
    }
    const { findings } = await report(["probe", "--protocol", "2025-11-25", "--", "node", ...command], { cwd });
    assert.deepEqual(
      findings.map(({ rule, file, line, message }) => [rule, `${file}:${line}`, /through (.*)/.exec(message)?.[1]]),
      [
        ["stdout-write", "lib/node_modules/chatty/index.js:1", "chatty"],
        ["stdout-write", lineOf("direct:"), undefined],
        ["stdout-write", lineOf("logger:"), "pino"],
        ["stdout-write", lineOf("dependency:"), "chatty"],
        ["stdout-write", lineOf("shell:"), undefined],
        ["stdout-write", lineOf("worker:"), undefined],
        ["stdout-write", lineOf("later:"), undefined],
      ],
    );
    assert.deepEqual(findings.at(-1).related, []);
  });
}
