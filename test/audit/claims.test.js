// What the migration rules say of the SDKs, tried on the SDKs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { McpServer as McpServer1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { WebStandardStreamableHTTPServerTransport as HttpTransport1 } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import * as types1 from "@modelcontextprotocol/sdk/types.js";
import * as sdk2 from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as oldTypes from "sdk-1.12/types.js";
import { z } from "zod";
import { z as z3 } from "zod-3";
import { z as z40 } from "zod-3/v4";
import { zodToJsonSchema } from "zod-to-json-schema";
import { revisionsOf } from "../../rules/shared/revisions.ts";
import { folderOf } from "./support.js";

const { createMcpHandler, InMemoryTransport, inputRequired, McpServer, Server } = sdk2;
const INFO = { name: "claims", version: "1.0.0" };
const MODERN = { pin: "2026-07-28" };
const QUESTION = { message: "Sure?", requestedSchema: { type: "object", properties: {} } };
const reply = (value) => ({ content: [{ type: "text", text: JSON.stringify(value ?? null) }] });

/** Each way of serving takes a factory of servers and gives the client's transport. */
const inMemory = (start) => async (factory) => {
  const [near, far] = InMemoryTransport.createLinkedPair();
  await start(factory, far);
  return near;
};
const overHttp = (fetch) =>
  new StreamableHTTPClientTransport(new URL("http://127.0.0.1/mcp"), {
    fetch: (url, init) => fetch(new Request(url, init)),
    requestInit: { headers: { "x-region": "eu" } },
  });
const connected = inMemory((factory, transport) => factory().connect(transport));
const served = inMemory((factory, transport) => serveStdio(factory, { transport }));
const handled = (factory) => overHttp(createMcpHandler(factory).fetch);
const withSessions = (Transport) => async (factory) => {
  const transport = new Transport({ sessionIdGenerator: () => "session-1" });
  await factory().connect(transport);
  return overHttp((request) => transport.handleRequest(request));
};

async function session(t, serve, factory, mode = "legacy") {
  const capabilities = { roots: {}, sampling: {}, elicitation: { form: {} } };
  const client = new Client(INFO, { capabilities, versionNegotiation: { mode } });
  const logs = [];
  client.setRequestHandler("roots/list", () => ({ roots: [] }));
  client.setRequestHandler("elicitation/create", () => ({ action: "decline" }));
  client.setRequestHandler("sampling/createMessage", () => ({
    model: "m",
    role: "assistant",
    content: reply().content[0],
  }));
  client.setNotificationHandler("notifications/message", ({ params }) => void logs.push(params.data));
  t.after(() => client.close());
  await client.connect(await serve(factory));
  return Object.assign(client, { logs });
}

/** A factory of servers with the one tool `t`. */
const withTool =
  (Type, config, handler = () => reply()) =>
  () => {
    const server = new Type(INFO, { capabilities: { logging: {} } });
    server.registerTool("t", config, (context) => handler(server, context));
    return server;
  };

/** What `read` gives inside a tool call, or the text of the error. */
async function inTool(t, Type, serve, mode, read) {
  const client = await session(
    t,
    serve,
    withTool(Type, {}, async (...args) => reply(await read(...args))),
    mode,
  );
  const { isError, content } = await client.callTool({ name: "t" });
  return {
    value: isError ? undefined : JSON.parse(content[0].text),
    error: isError && content[0].text,
    logs: client.logs,
  };
}

async function listed(t, Type, config) {
  return (await (await session(t, connected, withTool(Type, config))).listTools()).tools[0];
}

describe("the move to SDK 2", () => {
  test("zod-version: zod 3 fails, and zod 4.0 loses descriptions or fails", async (t) => {
    t.mock.method(console, "warn", () => {});
    const fields = (zod) => ({ a: zod.string().describe("A") });
    const description = async (Type, inputSchema) =>
      (await listed(t, Type, { inputSchema })).inputSchema.properties.a.description;
    assert.equal(await description(McpServer1, fields(z3)), "A");
    assert.equal(await description(McpServer1, fields(z)), "A");
    assert.equal(await description(McpServer, z.object(fields(z))), "A");
    assert.throws(withTool(McpServer, { inputSchema: fields(z3) }), /must be Zod v4/);
    await assert.rejects(description(McpServer, z3.object(fields(z3))), /from zod 3/);
    assert.equal(await description(McpServer, z40.object(fields(z40))), undefined);
    await assert.rejects(description(McpServer, fields(z40)), /Non-representable/);
  });

  test("a date that zod 3 published on SDK 1 fails the list after the move", async (t) => {
    assert.ok(await listed(t, McpServer1, { inputSchema: { day: z3.coerce.date() } }));
    await assert.rejects(
      listed(t, McpServer, { inputSchema: z.object({ day: z.coerce.date() }) }),
      /cannot be represented/,
    );
  });

  test("unpinned-zod: the newest zod empties a converted schema, and takes the type from a root with an id", async (t) => {
    assert.deepEqual(Object.keys(zodToJsonSchema(z3.object({ a: z3.string() })).properties), ["a"]);
    assert.deepEqual(Object.keys(zodToJsonSchema(z.object({ a: z.string() }))), ["$schema"]);
    assert.equal(z40.toJSONSchema(z40.object({}).meta({ id: "Old" })).type, "object");
    await assert.rejects(listed(t, McpServer1, { inputSchema: z.object({ a: z.string() }).meta({ id: "New" }) }));
  });

  test("draft-07-output: SDK 1 stamps draft-07, and SDK 2 draft 2020-12", async (t) => {
    const outputSchema = z.object({ a: z.string() });
    assert.match((await listed(t, McpServer1, { outputSchema })).outputSchema.$schema, /draft-07/);
    assert.match((await listed(t, McpServer, { outputSchema })).outputSchema.$schema, /2020-12/);
  });

  test("header-index: an index finds the header on SDK 1 only", async (t) => {
    const before = await inTool(
      t,
      McpServer1,
      withSessions(HttpTransport1),
      "legacy",
      (_, extra) => extra.requestInfo.headers["x-region"],
    );
    const after = await inTool(t, McpServer, handled, "legacy", (_, { http }) => [
      http.req.headers["x-region"],
      http.req.headers.get("x-region"),
    ]);
    assert.deepEqual([before.value, after.value], ["eu", [null, "eu"]]);
  });

  test("skipped-by-renamer and removed-api: these names are on SDK 1 only", async (t) => {
    const names = (server, context) => [
      ...["tool", "prompt", "resource", "experimental"].filter((name) => name in server),
      ...["signal", "requestId", "_meta", "authInfo", "requestInfo", "sendRequest", "sendNotification"].filter(
        (name) => name in context,
      ),
    ];
    assert.equal((await inTool(t, McpServer1, connected, "legacy", names)).value.length, 11);
    assert.deepEqual((await inTool(t, McpServer, connected, "legacy", names)).value, []);
  });

  test("sse-transport: SDK 2 does not export it", async () => {
    assert.ok((await import("@modelcontextprotocol/sdk/server/sse.js")).SSEServerTransport);
    for (const module of [sdk2, await import("@modelcontextprotocol/node")])
      assert.ok(!("SSEServerTransport" in module));
  });

  test("error-matching: the prefix is gone, and an unknown tool rejects", async (t) => {
    assert.match(new types1.McpError(-32602, "bad").message, /^MCP error -32602/);
    assert.equal(new sdk2.ProtocolError(-32602, "bad").message, "bad");
    const call = async (Type) => (await session(t, connected, withTool(Type, {}))).callTool({ name: "unknown" });
    assert.equal((await call(McpServer1)).isError, true);
    await assert.rejects(call(McpServer), { code: -32602 });
  });

  test("a handler that returns nothing turns from a protocol error into an error result", async (t) => {
    const call = async (Type) =>
      (
        await session(
          t,
          connected,
          withTool(Type, {}, () => {}),
        )
      ).callTool({ name: "t" });
    await assert.rejects(call(McpServer1), /Invalid tools\/call result/);
    assert.match((await call(McpServer)).content[0].text, /Cannot read properties of undefined/);
  });

  test("a low-level output schema with no object root is listed on SDK 2, and its calls fail", async (t) => {
    const outputSchema = { $ref: "#/$defs/a", $defs: { a: { type: "object", properties: { a: { type: "number" } } } } };
    const client = await session(t, connected, () => {
      const server = new Server(INFO, { capabilities: { tools: {} } });
      server.setRequestHandler("tools/list", () => ({
        tools: [{ name: "t", inputSchema: { type: "object" }, outputSchema }],
      }));
      server.setRequestHandler("tools/call", () => ({ content: [], structuredContent: { a: 1 } }));
      return server;
    });
    assert.deepEqual((await client.listTools()).tools[0].outputSchema.required, ["result"]);
    await assert.rejects(client.callTool({ name: "t" }), /result/);
  });
});

describe("revision 2026-07-28", () => {
  test("legacy-transport: a connected server refuses a pinned client, and others fall back", async (t) => {
    const factory = withTool(McpServer, {});
    for (const serve of [connected, withSessions(sdk2.WebStandardStreamableHTTPServerTransport)]) {
      await assert.rejects(session(t, serve, factory, MODERN), /2026-07-28/);
      assert.equal((await session(t, serve, factory, "auto")).getNegotiatedProtocolVersion(), "2025-11-25");
    }
    for (const serve of [served, handled])
      assert.equal((await session(t, serve, factory, MODERN)).getNegotiatedProtocolVersion(), "2026-07-28");
  });

  test("the revisions given for an SDK version are the ones that it has", () => {
    for (const [version, types] of [
      ["1.12.3", oldTypes],
      ["1.32.3", types1],
    ]) {
      const server = { language: "typescript", sdk: { name: "@modelcontextprotocol/sdk", version }, transports: [] };
      assert.deepEqual(
        revisionsOf(server),
        types.SUPPORTED_PROTOCOL_VERSIONS.filter((date) => date >= "2024-11-05").sort(),
      );
    }
  });

  for (const [name, send] of Object.entries({
    elicitInput: ({ server }) => server.elicitInput(QUESTION),
    createMessage: ({ server }) => server.createMessage({ messages: [], maxTokens: 1 }),
    listRoots: ({ server }) => server.listRoots(),
    ping: ({ server }) => server.ping(),
    request: ({ server }) => server.request({ method: "roots/list" }),
    "mcpReq.elicitInput": (_, { mcpReq }) => mcpReq.elicitInput(QUESTION),
    "mcpReq.requestSampling": (_, { mcpReq }) => mcpReq.requestSampling({ messages: [], maxTokens: 1 }),
    "mcpReq.send": (_, { mcpReq }) => mcpReq.send({ method: "roots/list" }),
  })) {
    test(`client-request: ${name} works before it, and throws on it`, async (t) => {
      assert.ok((await inTool(t, McpServer, served, "legacy", send)).value);
      assert.match((await inTool(t, McpServer, served, MODERN, send)).error, /2026-07-28/);
    });
  }

  test("client-request: an input-required result gets the answer", async (t) => {
    const ask = (_, { mcpReq }) =>
      mcpReq.inputResponses
        ? reply(mcpReq.inputResponses.confirm)
        : inputRequired({ inputRequests: { confirm: inputRequired.elicit(QUESTION) } });
    const client = await session(t, served, withTool(McpServer, {}, ask), MODERN);
    assert.deepEqual((await client.callTool({ name: "t" })).content, reply({ action: "decline" }).content);
  });

  test("client-info: it is undefined for new clients on stdio, and for old ones over HTTP", async (t) => {
    const read = ({ server }, { mcpReq }) =>
      [
        server.getClientCapabilities(),
        server.getClientVersion(),
        mcpReq.envelope?.["io.modelcontextprotocol/clientCapabilities"],
      ].map(Boolean);
    const known = async (serve, mode) => (await inTool(t, McpServer, serve, mode, read)).value;
    assert.deepEqual(await known(served, "legacy"), [true, true, false]);
    assert.deepEqual(await known(served, MODERN), [false, false, true]);
    assert.deepEqual(await known(handled, "legacy"), [false, false, false]);
  });

  test("session-state: there is no id, and each request gets a new server", async (t) => {
    const read = (_, { sessionId }) => sessionId;
    assert.equal((await inTool(t, McpServer1, withSessions(HttpTransport1), "legacy", read)).value, "session-1");
    assert.equal((await inTool(t, McpServer, handled, MODERN, read)).value, null);
    const servers = new Set();
    const client = await session(
      t,
      handled,
      withTool(McpServer, {}, (server) => reply(servers.add(server).size)),
      MODERN,
    );
    for (const expected of ["1", "2"]) assert.equal((await client.callTool({ name: "t" })).content[0].text, expected);
  });

  test("protocol-log: which messages still arrive", async (t) => {
    const log = async (server, { mcpReq }) => {
      await mcpReq.log("info", "context");
      await server.sendLoggingMessage({ level: "info", data: "server" });
    };
    const logs = async (serve, mode) => (await inTool(t, McpServer, serve, mode, log)).logs;
    assert.deepEqual(await logs(served, "legacy"), ["context", "server"]);
    assert.deepEqual(await logs(served, MODERN), ["server"]);
    assert.deepEqual(await logs(handled, MODERN), []);
  });
});

// It is no dev dependency, as its command has the same name as ours.
const { RENAMER } = process.env;
test(
  "what the official renamer resolves and what it leaves",
  { skip: !RENAMER && "set RENAMER to its command" },
  () => {
    const [fleet, signals] = [folderOf({}, "fleet"), folderOf({}, "signals")];
    const read = (...path) => readFileSync(join(...path), "utf8");
    const skipped = () => [read(fleet, "orders/refunds.js"), read(signals, "required/server.cjs")];
    const before = skipped();
    for (const project of [
      join(fleet, "orders"),
      join(fleet, "carts"),
      join(signals, "required"),
      join(signals, "sdk-1"),
    ])
      execFileSync(RENAMER, ["v1-to-v2", project]);
    assert.deepEqual(skipped(), before);
    assert.match(read(signals, "sdk-1/typed.ts"), /server\.registerTool\(/);
    assert.match(read(signals, "sdk-1/server.ts"), /http\?\.req\?\.headers\.authorization/);
    assert.match(read(fleet, "carts/src/index.ts"), /server-legacy\/sse/);
    assert.match(read(fleet, "orders/server.js"), /connect\(new StdioServerTransport/);
    assert.match(read(fleet, "orders/package.json"), /"zod": "\^3/);
  },
);
