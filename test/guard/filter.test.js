import assert from "node:assert/strict";
import { test } from "node:test";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import fc from "fast-check";
import { Filter } from "../../src/guard/filter.ts";

const MODERN = { _meta: { "io.modelcontextprotocol/protocolVersion": "2026-07-28" } };
const line = (message) => Buffer.from(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const text = (value) => ({ type: "text", text: value });

function session(textOnly = false) {
  const logged = [];
  const filter = new Filter({ textOnly, log: (message) => logged.push(message) });
  const ask = (method, result, params = {}) => {
    filter.fromClient(line({ id: 1, method, params: { name: "tool", ...params } }));
    return JSON.parse(filter.fromServer(line({ id: 1, result })).frames[0]).result;
  };
  return { filter, logged, ask };
}

const call = (result, params) => session().ask("tools/call", result, params);
const list = (tool, params) => session().ask("tools/list", { tools: [{ name: "tool", ...tool }] }, params).tools[0];

test("a bad result becomes a valid one that says the same", () => {
  const image = { type: "image", data: "aGk=", mimeType: "image/png" };
  for (const [result, expected] of [
    [undefined, [text("The tool tool returned no result.")]],
    ["hello", [text("hello")]],
    [[{ id: 1 }, { id: 2 }], [text('[{"id":1},{"id":2}]')]],
    [
      [text("a"), "b"],
      [text("a"), text("b")],
    ],
    [text("bare"), [text("bare")]],
    [{ toolResult: { total: 3 } }, [text('{"total":3}')]],
    [{ content: "hello" }, [text("hello")]],
    [{ content: [text(7), image] }, [text("7"), image]],
    [{ content: [{ type: "markdown", text: "# Hi" }] }, [text("# Hi")]],
    [{ content: [{ type: "text", value: "kept" }] }, [text('{"type":"text","value":"kept"}')]],
    [{ content: [{ type: "image", data: "data:image/png;base64,aGk=" }] }, [image]],
    [{ content: [{ mimeType: "image/png", data: Buffer.from("hi") }] }, [image]],
  ]) {
    assert.deepEqual(call(result), { content: expected });
  }
  assert.deepEqual(call({ error: "down" }), { isError: true, content: [text('{"error":"down"}')] });
  assert.equal(call(null, MODERN).resultType, "complete");
});

test("the official client accepts whatever comes out", () => {
  const value = fc.jsonValue({ maxDepth: 2 });
  const type = fc.constantFrom("text", "image", "audio", "resource", "resource_link", "json", null);
  const fields = { type, text: value, data: value, mimeType: fc.constant("image/png"), resource: value, uri: value };
  const block = fc.record(fields, { requiredKeys: [] });
  const content = fc.oneof(value, fc.array(fc.oneof(block, value)));
  const result = fc.oneof(value, block, fc.record({ content, structuredContent: value }, { requiredKeys: [] }));
  fc.assert(
    fc.property(result, (sent) => {
      const repaired = call(sent);
      assert.ok(Array.isArray(repaired.content));
      CallToolResultSchema.parse(repaired);
    }),
    { seed: 20260728, numRuns: 1000 },
  );
});

test("a tool with an output schema and no value fails readably", () => {
  const { ask } = session();
  ask("tools/list", { tools: [{ name: "tool", inputSchema: { type: "object" }, outputSchema: { type: "object" } }] });
  assert.deepEqual(ask("tools/call", { content: [text("3")] }), { content: [text("3")], isError: true });
});

test("only a root that is an object is labelled one, and no output schema of 2026-07-28", () => {
  const inputSchema = { $ref: "#/$defs/A", $defs: { A: { $ref: "#/$defs/B" }, B: { type: "object" } } };
  const labelled = { ...inputSchema, type: "object" };
  const both = { inputSchema, outputSchema: inputSchema };
  assert.deepEqual(list(both), { name: "tool", inputSchema: labelled, outputSchema: labelled });
  assert.deepEqual(list(both, MODERN), { name: "tool", inputSchema: labelled, outputSchema: inputSchema });
  for (const schema of [
    { $ref: "#/$defs/A", $defs: { A: { type: "array" } } },
    { anyOf: [{ type: "object" }, { type: "null" }] },
    { $ref: "#" },
    { $ref: "https://example.invalid/schema.json" },
  ]) {
    assert.deepEqual(list({ inputSchema: schema, outputSchema: schema }), { name: "tool", inputSchema: schema });
    assert.deepEqual(list({ outputSchema: schema }, MODERN).outputSchema, schema);
  }
});

test("--text-only describes what is not text", () => {
  const content = [
    { type: "image", data: "aGk=", mimeType: "image/png" },
    { type: "resource", resource: { uri: "file:///a.txt", text: "body" } },
    { type: "resource_link", uri: "file:///b.txt", name: "b" },
  ];
  assert.deepEqual(call({ content }), { content });
  assert.deepEqual(session(true).ask("tools/call", { content }).content, [
    text("[image: image/png, 2 bytes]"),
    text("[resource: file:///a.txt]\nbody"),
    text("[resource link: b, file:///b.txt]"),
  ]);
});

test("valid frames pass byte for byte", () => {
  const { filter, logged } = session();
  filter.fromClient(Buffer.concat([1, 2, 3].map((id) => line({ id, method: "tools/call", params: MODERN }))));
  const sent = Buffer.concat([
    Buffer.from(' { "id":1, "jsonrpc":"2.0", "result":{"content":[],"n":12345678901234567890,"s":"\\u00e9"}}\r\n'),
    line({ id: 2, method: "ping" }),
    line({ id: 2, result: { resultType: "input_required", requestState: "x" } }),
    line({ id: 3, error: { code: -32603, message: "no" } }),
  ]);
  assert.deepEqual(Buffer.concat(filter.fromServer(sent).frames), sent);
  assert.deepEqual(logged, []);
});

test("a reply that the server also logs reaches the client once", () => {
  const reply = line({ id: 1, result: {} });
  for (const order of [
    ["sending ", reply, reply],
    [reply, "sent ", reply],
  ]) {
    const { filter } = session();
    filter.fromClient(line({ id: 1, method: "ping" }));
    assert.deepEqual(filter.fromServer(Buffer.from(order.join(""))).frames, [reply]);
  }
});

test("each repair is logged once", () => {
  const { ask, logged } = session();
  for (const result of [null, null, { content: [text(1)] }, { content: [text(2)] }]) ask("tools/call", result);
  assert.deepEqual(logged, [
    "repaired a result of tool: The result is null",
    "repaired a result of tool: `text` is a number, not a string",
  ]);
});
