import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { mirroredHeaders } from "../../src/live/wire/http-headers.ts";
import { cli, probe, report, scripted, served, textResult } from "./support.js";

const STREAM = { "content-type": "text/event-stream; charset=utf-8" };
const event = (message) => `data: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`;
const progress = (progressToken, n) =>
  event({ method: "notifications/progress", params: { progressToken, progress: n } });

async function serve(t, handler) {
  const server = createServer((request, response) => void handler(request, response)).listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

/** A Streamable HTTP server whose one tool answers as `respond` says. */
function serveTool(t, respond, other = (_request, response) => response.writeHead(405).end()) {
  const results = {
    initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "a", version: "1" } },
    "tools/list": { tools: [{ name: "tool", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }] },
  };
  return serve(t, async (request, response) => {
    if (request.method !== "POST") return other(request, response);
    const { id, method, params } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    if (params?.name === "tool") return respond(response, event({ id, result: textResult("ok") }), id, request);
    const body = results[method] ? { result: results[method] } : { error: { code: -32601, message: "No" } };
    response.writeHead(200, STREAM).end(event({ id, ...body }));
  });
}

const FAULTY = {
  "an event stream labelled as text": [
    (response, reply) => response.writeHead(200, { "content-type": "text/plain" }).end(reply),
    "sse-content-type: An event stream is sent with the content type text/plain",
  ],
  "JSON labelled as an event stream": [
    (response, reply) => response.writeHead(200, STREAM).end(reply.slice("data: ".length)),
    "sse-content-type: A JSON reply is sent with the content type text/event-stream",
  ],
  "an event with no closing blank line": [
    (response, reply) => response.writeHead(200, STREAM).end(reply.trimEnd()),
    "invalid-frame: An event lacks its closing blank line",
  ],
  "a stream that is cut": [
    (response, reply) => response.writeHead(200, STREAM).write(reply.slice(0, 30), () => response.destroy()),
    "invalid-frame: The server ended the event stream before its reply",
  ],
  "a connection that is dropped": [
    (response) => response.destroy(),
    "invalid-frame: The server closed the connection before its reply",
  ],
  "a buffered stream": [
    async (response, reply, id) => {
      await sleep(700);
      response.writeHead(200, STREAM).end(progress(id, 1) + progress(id, 2) + reply);
    },
    "invalid-frame: The event stream is buffered: all progress arrives together with the result",
  ],
  "an error page": [
    (response) => response.writeHead(502).end("Bad gateway"),
    "invalid-frame: The server answered HTTP 502 Bad gateway",
  ],
  "an endless event": [
    (response) => {
      const pour = (error) => error || response.write("x".repeat(1 << 20), pour);
      response.writeHead(200, STREAM).write("data: ", pour);
    },
    "oversized-result: The session was stopped, because the server sent a message of more than 64 MiB",
  ],
};

describe("HTTP", { concurrency: 2 }, () => {
  for (const [name, [respond, expected]] of Object.entries(FAULTY)) {
    test(name, async (t) => {
      const { findings } = await report(["probe", "--url", await serveTool(t, respond)]);
      assert.deepEqual(
        findings.map(({ rule, message }) => `${rule}: ${message}`),
        [expected],
      );
    });
  }

  test("a stream that the server closes and resumes is no fault, and the call is not sent again", async (t) => {
    const replies = [];
    const url = await serveTool(
      t,
      (response, reply) => replies.push(reply) && response.writeHead(200, STREAM).end("id: 1\nretry: 10\ndata:\n\n"),
      ({ headers }, response) =>
        headers["last-event-id"] ? response.writeHead(200, STREAM).end(replies[0]) : response.writeHead(405).end(),
    );
    assert.deepEqual([(await report(["probe", "--url", url])).faults, replies.length], [[], 1]);
  });

  test("a command that serves HTTP is found there unasked, and its log on stdout is no fault", async () => {
    const { faults, live } = await probe(served("2", "http", "environment"), "--protocol", "2026-07-28");
    assert.deepEqual([faults, live.servers[0].transport], [[], "http"]);
    assert.match(live.servers[0].notes.join(), /silent on stdio.*http:\/\/127\.0\.0\.1:\d+\/mcp/);
  });

  test("a port that another program holds is no fault, and that program is not checked instead", async (t) => {
    const url = await serve(t, (_, response) => response.end());
    const command = ["--env", `PORT=${new URL(url).port}`, "--", ...served("1.32", "http", "healthy")];
    const [found, named] = [await cli(["probe", ...command]), await cli(["probe", "--url", url, ...command])];
    assert.deepEqual([found.code, named.code], [2, 2]);
    assert.match(found.stderr, /its port is in use/);
    assert.match(named.stderr, /another program already listens at/);
  });

  test("a rate limit is no fault", async (t) => {
    const { faults, live } = await report([
      "probe",
      "--url",
      await serveTool(t, (response) => response.writeHead(429).end()),
    ]);
    assert.deepEqual([faults, live.servers[0].notes[0]], [[], "Turned away with HTTP 401, 403 or 429: tool."]);
  });

  test("a missing CORS preflight is advice", async (t) => {
    const respond = (response, reply) => response.writeHead(200, STREAM).end(reply);
    const allowing = (names) =>
      serveTool(t, respond, (_, response) => response.writeHead(204, { "access-control-allow-headers": names }).end());
    const short = await allowing("Content-Type, Authorization");
    const quiet = await report(["probe", "--url", short]);
    assert.deepEqual([quiet.faults, quiet.heldBack, quiet.code], [[], 1, 0]);
    const [advice] = (await report(["probe", "--strict", "--url", short])).findings;
    assert.equal(advice.message, "The CORS preflight does not allow mcp-protocol-version, mcp-session-id");
    const full = await allowing("Content-Type, MCP-Protocol-Version, Mcp-Session-Id");
    assert.deepEqual((await report(["probe", "--strict", "--url", full])).faults, []);
  });

  test("headers are sent, and never shown", async (t) => {
    const seen = [];
    const url = await serveTool(t, (response, _reply, id, { headers: { authorization } }) => {
      seen.push(authorization);
      response.writeHead(200, STREAM).end(event({ id, result: authorization.slice("Bearer ".length) }));
    });
    const run = await cli([
      "probe",
      "--trace",
      "--header",
      "Authorization: Bearer hunter2",
      "--url",
      `${url}?key=sesame`,
    ]);
    assert.deepEqual(seen, ["Bearer hunter2"]);
    assert.match(run.stdout, /"result":"\*\*\*Authorization\*\*\*"/);
    assert.doesNotMatch(run.stdout + run.stderr, /hunter2|sesame/);
  });

  test("a redirect to another origin is not followed, nor is a remote $ref", async (t) => {
    const visits = [];
    const elsewhere = await serve(t, ({ url }, response) => visits.push(url) && response.end("{}"));
    const url = await serve(t, (_request, response) => response.writeHead(307, { location: elsewhere }).end());
    assert.deepEqual((await report(["probe", "--header", "Key: hunter2", "--url", url])).faults, ["startup-failure"]);
    const schema = { type: "object", properties: { a: { $ref: elsewhere } }, required: ["a"] };
    const tool = {
      name: "tool",
      inputSchema: schema,
      outputSchema: schema,
      result: { content: [], structuredContent: {} },
    };
    assert.deepEqual((await probe(scripted({ tools: [tool] }))).faults, ["tool: invalid-frame"]);
    assert.deepEqual(visits, []);
  });

  test("a server that wants credentials cannot be checked without them", async (t) => {
    const { code, stderr } = await cli([
      "probe",
      "--url",
      await serve(t, (_, response) => response.writeHead(401).end()),
    ]);
    assert.equal(code, 2);
    assert.match(stderr, /answered HTTP 401; give credentials with --header/);
  });
});

test("a 2026-07-28 call repeats its name and its marked arguments in headers", () => {
  const _meta = { "io.modelcontextprotocol/protocolVersion": "2026-07-28" };
  const schema = { properties: { region: { "x-mcp-header": "Region" }, other: {} } };
  const params = { name: "é", arguments: { region: "eu", other: "x" }, _meta };
  assert.deepEqual(Object.fromEntries(mirroredHeaders({ method: "tools/call", params }, schema)), {
    "mcp-protocol-version": "2026-07-28",
    "mcp-method": "tools/call",
    "mcp-name": "=?base64?w6k=?=",
    "mcp-param-Region": "eu",
  });
});
