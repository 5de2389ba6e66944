import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { spell, spellingTests } from "./support.js";

const DONE = { text: "Done", isError: false };
const FAILED = { text: "No", isError: true };
const returns = (result) => (within, at) => ({ kind: "return-result", function: within, at, result });
const defaults = (more) => (at) => ({ kind: "default-result", at, result: FAILED, ...more });
const wraps = (from, kinds, more) => (at) => ({
  kind: "wrap",
  at,
  from,
  to: "result",
  kinds: kinds.split(" "),
  ...more,
});
const structured = (result, value) => ({ kind: "add-structured-content", result, value });
const flagged = (object) => ({ kind: "set-field", object, name: "isError", value: true });

spellingTests({
  "a handler that returns nothing gets a result after its last comment": {
    before: `
      server.tool("a", «async () => {
        work();
        // All is well.
      }»);`,
    fix: returns(DONE),
    after: `
      server.tool("a", async () => {
        work();
        // All is well.
        return { content: [{ type: "text", text: "Done" }] };
      });`,
  },
  "a function that nothing gives a type keeps `type` from widening": {
    before: `
      «async function run() {}»
      server.tool('a', run)`,
    fix: returns(DONE),
    after: `
      async function run() {
        return { content: [{ type: 'text' as const, text: 'Done' }] }
      }
      server.tool('a', run)`,
  },
  "JavaScript gets no `as const`, and a body on one line stays so": {
    name: "server.js",
    before: "const run = «() => { work() }»",
    fix: returns(DONE),
    after: 'const run = () => { work(); return { content: [{ type: "text", text: "Done" }] } }',
  },
  "a bare return in a brace-less if gets a value": {
    before: `
      server.registerTool("a", {}, «async () => {
        if (flag) «return;» // early
        return { content: [] };
      }»);`,
    fix: returns(FAILED),
    after: `
      server.registerTool("a", {}, async () => {
        if (flag) return { content: [{ type: "text", text: "No" }], isError: true }; // early
        return { content: [] };
      });`,
  },
  "a value does not run on into the next line": {
    name: "server.js",
    before: "const run = «() => {\n  if (flag) «return»\n  [1].forEach(work)\n}»",
    fix: returns(DONE),
    after:
      'const run = () => {\n  if (flag) return { content: [{ type: "text", text: "Done" }] };\n  [1].forEach(work)\n}',
  },
  "a catch that only logs gets the return, laid out like the file": {
    before: `
      server.tool('a', «async () => {
          try {
              return {
                  content: []
              };
          } catch (error) {
              console.error(error);
          }
      }»);`,
    fix: returns({ text: "The tool's work failed", isError: true }),
    after: `
      server.tool('a', async () => {
          try {
              return {
                  content: []
              };
          } catch (error) {
              console.error(error);
              return {
                  content: [{ type: 'text', text: "The tool's work failed" }],
                  isError: true
              };
          }
      });`,
  },
  "a switch with no default gets one": {
    before: `
      server.tool("a", «async () => {
        switch (user.name) {
          case "a":
            return { content: [] };
        }
      }»);`,
    fix: returns(FAILED),
    after: `
      server.tool("a", async () => {
        switch (user.name) {
          case "a":
            return { content: [] };
          default:
            return { content: [{ type: "text", text: "No" }], isError: true };
        }
      });`,
  },
  "a switch that is left by break is followed by the return": {
    before: `
      server.tool("a", «async () => {
        switch (user.name) {
          case "a":
            break;
          case "b":
            return { content: [] };
        }
      }»);`,
    fix: returns(FAILED),
    after: `
      server.tool("a", async () => {
        switch (user.name) {
          case "a":
            break;
          case "b":
            return { content: [] };
        }
        return { content: [{ type: "text", text: "No" }], isError: true };
      });`,
  },
  "Promise<void> becomes the SDK's result type": {
    before: `
      import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";

      «async function run(): Promise<void> {
        work();
      }»
      server.tool("a", run);`,
    fix: returns(DONE),
    after: `
      import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
      import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";

      async function run(): Promise<CallToolResult> {
        work();
        return { content: [{ type: "text", text: "Done" }] };
      }
      server.tool("a", run);`,
  },
  "a type that the handler gets from its table is not broken": {
    before: "type Handler = () => Promise<void>;\nconst table: Record<string, Handler> = { a: «async () => {}» };",
    fix: returns(DONE),
    declined: /declared type/,
  },
  "the project's result type gains isError": {
    before: `
      interface Reply {
        content: { type: "text"; text: string }[];
      }
      const run = (): Reply => («{ content: [] }»);`,
    fix: flagged,
    after: `
      interface Reply {
        content: { type: "text"; text: string }[];
        isError?: boolean;
      }
      const run = (): Reply => ({ content: [], isError: true });`,
  },
  "a field is added after a line's comment": {
    name: "server.js",
    before: "const result = «{\n  content: [] // none\n}»;",
    fix: flagged,
    after: "const result = {\n  content: [], // none\n  isError: true\n};",
  },
  "a result from elsewhere is copied": {
    before: "const run = () => «lookUp()»;",
    fix: (object) => ({ ...flagged(object), await: true }),
    after: "const run = async () => ({ ...(await lookUp()), isError: true });",
  },
  "a block's type comes first": {
    before: 'const block = «{ text: "a" }»;\nserver.tool("a", () => ({ content: [block] }));',
    fix: (object) => ({ kind: "set-field", object, name: "type", value: "text" }),
    after: 'const block = { type: "text" as const, text: "a" };\nserver.tool("a", () => ({ content: [block] }));',
  },
  "a string that the project's type forbids is declined": {
    before: 'const block: { type: "json" } = { type: «"json"» };',
    fix: (at) => ({ kind: "replace-string", at, text: "text" }),
    declined: /does not allow "text"/,
  },
  "a missing result gets a fallback": {
    before: 'server.tool("a", () => «lookUp()»);',
    fix: defaults({ await: true }),
    after: `
      server.tool("a", async () => (await lookUp()) ?? {
        content: [{ type: "text", text: "No" }],
        isError: true,
      });`,
  },
  "a conditional is mended in the branch that needs it": {
    name: "server.js",
    before:
      'const a = () =>\n  «flag\n    ? { content: [] }\n    : null»;\nconst b = () =>\n  «flag\n    ? { content: [] }\n    : "no"»;',
    fix: (a, b) => ({ each: [defaults()(a), wraps("data", "string", { keepResults: true })(b)] }),
    after: `
      const a = () =>
        flag
          ? { content: [] }
          : { content: [{ type: "text", text: "No" }], isError: true };
      const b = () =>
        flag
          ? { content: [] }
          : { content: [{ type: "text", text: "no" }] };`,
  },
  "a result that outgrows its line is broken up": {
    before: `
      function run() {
        return «{ content: [{ type: "text", text: "Nothing could be found there" }] }»;
      }`,
    fix: flagged,
    after: `
      function run() {
        return {
          content: [{ type: "text", text: "Nothing could be found there" }],
          isError: true,
        };
      }`,
  },
  "a literal null is replaced": {
    before: 'server.tool("a", () => «null»);',
    fix: defaults(),
    after: 'server.tool("a", () => ({\n  content: [{ type: "text", text: "No" }],\n  isError: true,\n}));',
  },
  "a rejection still passes by the catch around a returned promise": {
    before: `
      server.tool("a", async () => {
        try {
          return «lookUp()»;
        } catch {
          return { content: [] };
        }
      });`,
    fix: defaults({ await: true }),
    after: `
      server.tool("a", async () => {
        try {
          return Promise.resolve(lookUp()).then((result) => result ?? {
            content: [{ type: "text", text: "No" }],
            isError: true,
          });
        } catch {
          return { content: [] };
        }
      });`,
  },
  "a string in an arrow's body is wrapped": {
    before: 'server.tool("a", () => «"pong"»);',
    fix: wraps("data", "string"),
    after: 'server.tool("a", () => ({ content: [{ type: "text", text: "pong" }] }));',
  },
  "blocks are wrapped and keep their type": {
    before: 'const run = () => «[{ type: "text", text: "a" }]»;\nserver.tool("a", run);',
    fix: wraps("blocks", "array"),
    after: 'const run = () => ({ content: [{ type: "text" as const, text: "a" }] });\nserver.tool("a", run);',
  },
  "wrapped data is indented, but not the inside of its strings": {
    before: `
      server.tool("a", () => {
        return «{
          note: \`a
        b\`,
        }»;
      });`,
    fix: wraps("data", "object"),
    after: `
      server.tool("a", () => {
        return {
          content: [
            {
              type: "text",
              text: JSON.stringify({
                note: \`a
        b\`,
              }),
            },
          ],
        };
      });`,
  },
  "a dispatcher passes valid results on": {
    before: 'server.tool("a", () => «either()»);',
    fix: wraps("data", "unknown", { keepResults: true }),
    after: `
      function toText(value: unknown): string {
        if (value === undefined || value === null) return "";
        if (typeof value !== "object") return String(value);
        return JSON.stringify(value);
      }

      function toToolResult(value: unknown) {
        const result = value as { content: { type: "text"; text: string }[] } | undefined;
        if (Array.isArray(result?.content)) return result;
        return { content: [{ type: "text" as const, text: toText(value) }] };
      }

      server.tool("a", () => toToolResult(either()));`,
  },
  "toolResult is unwrapped, and its type goes with it": {
    before: `
      interface Legacy {
        toolResult: unknown;
      }

      async function run(): Promise<Legacy> {
        return «{
          toolResult: «{
            content: [{ type: "text", text: "a" }],
          }»,
        }»;
      }
      server.tool("a", run);`,
    fix: (at, inner) => ({ kind: "unwrap", at, inner }),
    after: `
      async function run() {
        return {
          content: [{ type: "text" as const, text: "a" }],
        };
      }
      server.tool("a", run);`,
  },
  "data under toolResult is unwrapped and wrapped by one fix": {
    before: 'server.tool("a", () => («{ toolResult: «user» }»));',
    fix: (at, inner) => [wraps("data", "object")(inner), { kind: "unwrap", at, inner }],
    after: 'server.tool("a", () => ({\n  content: [{ type: "text", text: JSON.stringify(user) }],\n}));',
  },
  "the result joins the fields beside toolResult": {
    before: `
      const run = () => («{
        status: "error",
        toolResult: «{
          content: [],
          isError: true,
        }»,
      }»);`,
    fix: (at, inner) => ({ kind: "unwrap", at, inner }),
    after: `
      const run = () => ({
        status: "error",
        content: [],
        isError: true,
      });`,
  },
  "structured content is also sent as text": {
    before: `
      server.tool("a", async () => {
        return «{
          structuredContent: «await load()»,
        }»;
      });`,
    fix: (result, value) => ({ kind: "add-text-content", result, value }),
    after: `
      server.tool("a", async () => {
        const structuredContent = await load();
        return {
          content: [{ type: "text", text: JSON.stringify(structuredContent) }],
          structuredContent,
        };
      });`,
  },
  "a framework that serialises results gets plain text": {
    before: "class Tool {\n  «async execute(): Promise<void> {}»\n}",
    fix: returns({ ...DONE, plain: true }),
    after: 'class Tool {\n  async execute(): Promise<string> {\n    return "Done";\n  }\n}',
  },
  "or an exception": {
    before: "const run = «() => {\n  if (flag) «return;»\n  return 1;\n}»;",
    fix: returns({ ...FAILED, plain: true }),
    after: 'const run = () => {\n  if (flag) throw new Error("No");\n  return 1;\n};',
  },
  "a comment is never dropped": {
    before: "const run = () => («{ /* legacy */ toolResult: «user» }»);",
    fix: (at, inner) => ({ kind: "unwrap", at, inner }),
    declined: /comment/,
  },
  "an object at hand becomes the structured content": {
    before: `
      server.tool("a", () => {
        const sum = { total: 1 };
        return «{
          content: [{ type: "text", text: JSON.stringify(«sum») }],
        }»;
      });`,
    fix: structured,
    after: `
      server.tool("a", () => {
        const sum = { total: 1 };
        return {
          content: [{ type: "text", text: JSON.stringify(sum) }],
          structuredContent: sum,
        };
      });`,
  },
  "an object whose type may be an interface is copied": {
    before: `
      declare const stats: import("node:os").CpuInfo;
      server.tool("a", () => («{
        content: [{ type: "text", text: JSON.stringify(«stats») }],
      }»));`,
    fix: structured,
    after: `
      declare const stats: import("node:os").CpuInfo;
      server.tool("a", () => ({
        content: [{ type: "text", text: JSON.stringify(stats) }],
        structuredContent: { ...stats },
      }));`,
  },
  "an expression in an arrow's body is computed once": {
    before: `
      server.tool("a", async () => («{
        content: [{ type: "text", text: JSON.stringify(«{ id: user.id }») }],
      }»));`,
    fix: structured,
    after: `
      server.tool("a", async () => {
        const structuredContent = { id: user.id };
        return {
          content: [{ type: "text", text: JSON.stringify(structuredContent) }],
          structuredContent,
        };
      });`,
  },
  "a brace-less if gets a block for the constant": {
    name: "server.js",
    before: `
      async function run() {
        if (flag)
          return «{ content: blocks(«await load()») }»;
      }`,
    fix: structured,
    after: `
      async function run() {
        if (flag) {
          const structuredContent = await load();
          return { content: blocks(structuredContent), structuredContent };
        }
      }`,
  },
  "an expression that is not always computed stays where it is": {
    before: "const run = () => («{ text: flag ? JSON.stringify(«load()») : 0 }»);",
    fix: structured,
    declined: /when it is computed/,
  },
});

test("a result type in another file gains the field there", async () => {
  const { folder } = await spell(
    'import type { Reply } from "./types.js";\nconst reply: Reply = «{ content: [] }»;',
    flagged,
    {
      others: { "types.ts": 'export * from "./reply.js";', "reply.ts": "export type Reply = { content: [] };" },
    },
  );
  assert.equal(
    readFileSync(join(folder, "reply.ts"), "utf8"),
    "export type Reply = { content: []; isError?: boolean };",
  );
});
