// The pieces of a generated server. `pick` chooses from a list; `name` is unique in the project.

export const shared = `export interface Item {
  id: string;
  title: string;
  amount: number;
  tags: string[];
  state: "open" | "held" | "closed";
}

export function text(value: string) {
  return { content: [{ type: "text" as const, text: value }] };
}

export function json(value: object) {
  return text(JSON.stringify(value, null, 2));
}

export function failure(error: unknown) {
  return { ...text(error instanceof Error ? error.message : String(error)), isError: true };
}
`;

export const serviceHead = (type) => `import type { Item } from "../shared.js";

export class ${type} {
  private readonly items = new Map<string, Item>();

  async find(id: string): Promise<Item | undefined> {
    return this.items.get(id);
  }
`;

/** Methods that take a key and a number, and resolve to an array of strings. */
export const methods = [
  (name, pick) => `
  async ${name}(key: string, limit: number): Promise<string[]> {
    const titles: string[] = [];
    for (const item of this.items.values()) {
      if (item.state === "${pick(["held", "closed"])}" || !item.tags.includes(key)) continue;
      titles.push(item.title.${pick(["trim", "toUpperCase", "normalize"])}());
      if (titles.length >= limit) break;
    }
    return titles;
  }
`,
  (name, pick) => `
  async ${name}(key: string, limit: number): Promise<string[]> {
    for (let attempt = 1; attempt <= ${pick([2, 3, 5])}; attempt++) {
      try {
        const response = await fetch(\`https://api.example.com/${name}?q=\${encodeURIComponent(key)}\`);
        if (!response.ok) throw new Error(\`HTTP \${response.status}\`);
        const body = (await response.json()) as { items: Item[] };
        for (const item of body.items) this.items.set(item.id, item);
        return body.items.slice(0, limit).map((item) => item.${pick(["id", "title"])});
      } catch (error) {
        console.error("${name} failed", attempt, error);
      }
    }
    return [];
  }
`,
  (name, pick) => `
  async ${name}(key: string, limit: number): Promise<string[]> {
    const totals: Record<string, number> = {};
    this.items.forEach(({ state, amount, title }) => {
      const group = title.startsWith(key) ? state : "other";
      totals[group] = (totals[group] ?? 0) + amount * ${pick([1, 2, 100])};
    });
    return Object.entries(totals)
      .filter(([, total]) => total ${pick([">", "<", ">="])} limit)
      .sort((a, b) => b[1] - a[1])
      .map(([group, total]) => \`\${group}: \${total.toFixed(2)}\`);
  }
`,
  (name, pick) => `
  async ${name}(key: string, limit: number): Promise<string[]> {
    const item = await this.find(key);
    if (!item) throw new Error(\`No item \${key}\`);
    switch (item.state) {
      case "open":
        item.amount = Math.${pick(["min", "max"])}(item.amount, limit);
        return [item.title, ...item.tags];
      case "held":
        this.items.set(key, { ...item, state: "${pick(["open", "closed"])}" });
        return [item.id];
      default:
        return [];
    }
  }
`,
];

/** Handler bodies around `calls`, an expression that gives an array of strings. */
export const bodies = [
  (calls) => `try {
        return json({ rows: ${calls} });
      } catch (error) {
        return failure(error);
      }`,
  (calls) => `const rows = ${calls};
      if (rows.length === 0) return text(\`Nothing matches \${key}\`);
      return { content: rows.map((row) => ({ type: "text" as const, text: row })) };`,
  (calls) => `let report = "";
      for (const row of ${calls}) {
        report += \`- \${row}\\n\`;
      }
      return text(report || "Empty");`,
  (calls) => `const item = await service.find(key);
      if (!item) return failure("Unknown key");
      return json({ ...item, related: ${calls} });`,
];

/** Handler bodies with one fault each. */
export const faultyBodies = [
  (calls) => `const rows = ${calls};
      if (rows.length > 0) {
        return json(rows);
      }`,
  (calls) => `console.log("Looking up", key);
      return json(${calls});`,
  (calls) => `const rows = ${calls};
      return { content: [{ type: "text" as const, text: rows.length as any }] };`,
];

export const extraFields = [
  'order: z.enum(["newest", "oldest"]).optional()',
  "tags: z.array(z.string()).max(10).default([])",
  "range: z.object({ from: z.string(), to: z.string().optional() }).optional()",
  'verbose: z.boolean().describe("Include every field").optional()',
];

export const tool = (name, field, body) => `
  server.registerTool(
    "${name}",
    {
      description: "Runs ${name.replaceAll("_", " ")}",
      inputSchema: {
        key: z.string().min(1),
        limit: z.number().int().default(20),
        ${field},
      },
    },
    async ({ key, limit }) => {
      ${body}
    },
  );
`;

export const spreadCall = (name) => `...(await service.${name}(key, limit))`;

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

export const featureFiles = (noun, type, service, registrations) => [
  [`src/services/${noun}.ts`, `${service}}\n`],
  [`src/tools/${noun}.ts`, toolsModule(noun, type, registrations)],
];

export const commonFiles = (modules) => [
  ["src/shared.ts", shared],
  ["src/index.ts", entryModule(modules)],
];

const dependencies = { "@modelcontextprotocol/sdk": "^1", zod: "^4" };
const compilerOptions = { strict: true, skipLibCheck: true, module: "NodeNext", target: "ES2022", types: ["node"] };

export const manifests = [
  ["package.json", JSON.stringify({ name: "generated", type: "module", dependencies })],
  ["tsconfig.json", JSON.stringify({ compilerOptions, include: ["src"] })],
];
