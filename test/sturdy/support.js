import { spawnSync } from "node:child_process";
import { cli } from "../cli/support.js";

/** A stdio server with one fault, which shows that the scan went on, and some more code. */
export const serverWith = (code = "") => `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
const server = new McpServer({ name: "notes", version: "1.0.0" });
server.tool("bare", () => "text");
${code}
await server.connect(new StdioServerTransport());
`;

export const FAULT = "server.ts:4 invalid-result";

/** Runs the command under a cap on memory, and on time so that a hang fails. */
export function runCapped(cwd, { args = [], nodeArgs = [], ...options } = {}) {
  const words = ["--max-old-space-size=400", ...nodeArgs, cli, "--format", "json", ...args];
  return spawnSync(process.execPath, words, { cwd, encoding: "utf8", timeout: 60_000, ...options });
}

/** What a run says, in short. */
export function outcomeIn(cwd, options) {
  const { status, signal, stdout, stderr } = runCapped(cwd, options);
  const { findings = [], gaps = [] } = JSON.parse(stdout || "{}");
  return {
    exit: status ?? signal,
    stderr,
    findings: findings.map(({ file, line, rule }) => `${file}:${line} ${rule}`),
    gaps: gaps.map(({ file, message }) => `${file}: ${message}`),
  };
}

/** The outcome of a run that found the server's fault, after those in other files. */
export const wentOn = (gaps = [], others = []) => ({ exit: 1, stderr: "", findings: [...others, FAULT], gaps });
