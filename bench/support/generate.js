import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { repository } from "./measure.js";
import { bodies, extraFields, faultyBodies, methods, serviceHead, shared, tool } from "./templates.js";

const nouns = ["order", "invoice", "ticket", "note", "release", "contact", "report", "booking"];
const verbs = ["list", "search", "sync", "rank", "update", "export"];
const TOOLS_PER_FILE = 8;
const FAULT_EVERY = 20;

/**
 * Writes a TypeScript server of about `lines` lines into `dir`, with its dependencies linked. The same arguments give
 * the same bytes. Every twentieth tool has a fault. Returns what was written: `{ lines, tools, faults }`.
 */
export function generateServer(dir, { lines, tools = Math.max(3, Math.round(lines / 150)), seed = 1 }) {
  let state = seed;
  const pick = (list) => list[(state = (state * 48271) % 2147483647) % list.length];
  const files = new Map([["src/shared.ts", shared]]);
  const modules = [];
  let written = lineCount(shared) + 10;
  let faults = 0;

  for (let first = 0; first < tools; first += TOOLS_PER_FILE) {
    const noun = `${pick(nouns)}${modules.length}`;
    const type = `${noun[0].toUpperCase()}${noun.slice(1)}Service`;
    let service = serviceHead(type);
    let registrations = "";
    written += 22;
    for (let index = first; index < Math.min(tools, first + TOOLS_PER_FILE); index++) {
      const calls = [];
      do {
        const name = `${pick(verbs)}${index}Step${calls.length}`;
        const method = pick(methods)(name, pick);
        service += method;
        written += lineCount(method);
        calls.push(`...(await service.${name}(key, limit))`);
      } while (written + 24 < (lines * (index + 1)) / tools);
      const isFaulty = index % FAULT_EVERY === 0;
      const body = isFaulty ? faultyBodies[faults++ % faultyBodies.length] : pick(bodies);
      const registration = tool(`${pick(verbs)}_${noun}_${index}`, pick(extraFields), body(`[${calls.join(", ")}]`));
      registrations += registration;
      written += lineCount(registration);
    }
    files.set(`src/services/${noun}.ts`, `${service}}\n`);
    files.set(`src/tools/${noun}.ts`, toolsModule(noun, type, registrations));
    modules.push(noun);
  }
  files.set("src/index.ts", entryModule(modules));
  writeProject(dir, files);
  return { lines: lineCount([...files.values()].join("")), tools, faults };
}

const lineCount = (text) => text.split("\n").length - 1;

const toolsModule = (
  noun,
  type,
  registrations,
) => `import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
import { ${type} } from "../services/${noun}.js";
import { failure, json, text } from "../shared.js";

export function register(server: McpServer): void {
  const service = new ${type}();
${registrations}}
`;

const entryModule = (modules) => `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
${modules.map((noun) => `import { register as ${noun} } from "./tools/${noun}.js";`).join("\n")}

const server = new McpServer({ name: "generated", version: "1.0.0" });
${modules.map((noun) => `${noun}(server);`).join("\n")}

await server.connect(new StdioServerTransport());
`;

function writeProject(dir, sources) {
  const manifest = {
    name: "generated",
    type: "module",
    dependencies: { "@modelcontextprotocol/sdk": "^1", zod: "^4" },
  };
  const compilerOptions = { strict: true, skipLibCheck: true, module: "NodeNext", target: "ES2022", types: ["node"] };
  const configs = [
    ["package.json", JSON.stringify(manifest)],
    ["tsconfig.json", JSON.stringify({ compilerOptions, include: ["src"] })],
  ];
  rmSync(dir, { recursive: true, force: true });
  for (const [path, text] of [...configs, ...sources]) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  symlinkSync(join(repository, "node_modules"), join(dir, "node_modules"), "junction");
}
