import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { buildSync } from "esbuild";
import { MCP_PYTHON, NEEDS_PYTHON } from "../python/support.js";
import { folder, report } from "./support.js";

// Three ways to return nothing, which look the same on the wire. No condition shows which input takes which.
const SERVER = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "shop", version: "1.0.0" });
const config = { inputSchema: { id: z.string() }, annotations: { readOnlyHint: true } };
server.registerTool("order", config, async ({ id }) => {
  try {
    if (process.env.NEVER_SET) return;
    const order = JSON.parse(id);
    if (order.total) return { content: [] };
  } catch (error) {
    console.error(error);
  }
});
await server.connect(new StdioServerTransport());
`;

const PYTHON_SERVER = `import json
from mcp.server.fastmcp import FastMCP

server = FastMCP("shop")

@server.tool(annotations={"readOnlyHint": True})
def order(id: str) -> str:
    try:
        return json.loads(id).upper()
    except OSError:
        return None
    except ValueError:
        return None
    except AttributeError:
        return None

server.run()
`;

describe("each of a tool's like findings is confirmed only by a call that ran its line", { concurrency: 2 }, () => {
  for (const { how, file, command } of [
    { how: "JavaScript", file: "src/server.js", command: [] },
    { how: "TypeScript", file: "src/server.ts", command: [] },
    { how: "a build", file: "src/server.ts", command: ["--", "node", "dist/server.js"] },
  ]) {
    test(how, async (t) => {
      const cwd = folder(t, { "package.json": { type: "module" }, [file]: SERVER.replaceAll("\n", "\r\n") });
      const build = { entryPoints: [join(cwd, file)], outdir: join(cwd, "dist"), format: "esm", sourcemap: true };
      if (command.length > 0) buildSync(build);
      const { findings } = await report(["--live", "--protocol", "2025-11-25", ...command], { cwd });
      assert.deepEqual(
        findings.map(({ line, live, evidence }) => [line, live, evidence?.input.id]),
        [
          [9, "not-reproduced", undefined],
          [11, "confirmed", "1"],
          [12, "confirmed", "does-not-exist"],
        ],
      );
    });
  }

  test("Python", NEEDS_PYTHON, async (t) => {
    const cwd = folder(t, { "requirements.txt": "mcp==1.28.1", "server.py": PYTHON_SERVER });
    const { findings } = await report(["--live", "--protocol", "2025-11-25", "--", MCP_PYTHON, "server.py"], { cwd });
    assert.deepEqual(
      findings.map(({ line, live, evidence }) => [line, live, evidence?.input.id]),
      [
        [11, "not-reproduced", undefined],
        [13, "confirmed", "does-not-exist"],
        [15, "confirmed", "1"],
      ],
    );
  });
});
