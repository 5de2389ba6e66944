import { execFile } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { ROOT } from "../support/fixtures.js";

/** A temporary folder with these files in it. Outside this repository, versions come from the manifests alone. */
export function folderOf(files = {}, fixture = "") {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "audit ")));
  after(() => rmSync(folder, { recursive: true, force: true }));
  if (fixture) cpSync(join(ROOT, "fixtures/audit", fixture), folder, { recursive: true });
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof content === "string" ? content : JSON.stringify(content, null, 2));
  }
  return folder;
}

export function run(cwd, ...args) {
  return new Promise((resolve) => {
    execFile(process.execPath, [join(ROOT, "dist/cli.js"), ...args], { cwd }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
}

export async function audit(cwd, ...args) {
  const result = await run(cwd, "audit", "--format", "json", ...args);
  return { ...result, report: result.stdout ? JSON.parse(result.stdout) : undefined };
}

/** The source of a correct stdio server on SDK 1, with more code before it connects. */
export function serverSource(name, code = "") {
  return `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
const server = new McpServer({ name: ${JSON.stringify(name)}, version: "1.0.0" });
server.registerTool("ping", {}, async () => ({ content: [] }));
${code}
await server.connect(new StdioServerTransport());
`;
}

export function packageFiles(path, name = path, code = "") {
  return {
    [`${path}/package.json`]: { type: "module", dependencies: { "@modelcontextprotocol/sdk": "1.32.3" } },
    [`${path}/server.js`]: serverSource(name, code),
  };
}
