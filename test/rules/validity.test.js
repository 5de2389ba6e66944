import assert from "node:assert/strict";
import { test } from "node:test";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import fc from "fast-check";
import { schemaOfJson } from "../../src/model/json-schema.ts";
import { inputPortabilityProblems, rootProblem } from "../../src/model/schema-validity.ts";
import { resultProblems } from "../../src/model/validity.ts";
import { shapeOfJson } from "../../src/model/value.ts";

const kindsOf = (json, expectation) => resultProblems(shapeOfJson(json), expectation).map(({ kind }) => kind);
const text = { type: "text", text: "hello" };

test("a result is valid exactly when the official client accepts it", () => {
  const mostly = (right) => fc.oneof({ weight: 6, arbitrary: right }, fc.constantFrom(null, 1, true, [], {}));
  const some = (fields) => fc.record(fields, { requiredKeys: [] }).map((record) => ({ ...record }));
  const word = mostly(fc.constant("AQID"));
  const type = mostly(fc.constantFrom("text", "image", "audio", "resource", "resource_link", "json"));
  const resource = mostly(some({ uri: word, text: word, blob: word }));
  const block = some({ type, text: word, data: word, mimeType: fc.constant("a/b"), uri: word, name: word, resource });
  const content = mostly(fc.array(mostly(block), { maxLength: 2 }));
  const result = fc.record(
    { content, structuredContent: mostly(fc.constant({ a: 1 })) },
    { requiredKeys: ["content"] },
  );
  fc.assert(
    fc.property(result, (json) => (kindsOf(json).length === 0) === CallToolResultSchema.safeParse(json).success),
    { seed: 1, numRuns: 3000 },
  );
});

test("a contract makes other values legal, and only those", () => {
  const values = {
    nothing: undefined,
    string: "a",
    number: 1,
    block: text,
    blocks: [text],
    structuredOnly: { structuredContent: {} },
  };
  for (const allowed of Object.keys(values)) {
    const legal = Object.keys(values).filter(
      (name) => kindsOf(values[name], { contract: { [allowed]: true } }).length === 0,
    );
    assert.deepEqual(legal, [allowed]);
  }
  assert.deepEqual(kindsOf({ content: "an article" }, { contract: { data: true } }), []);
  assert.deepEqual(kindsOf(undefined, { contract: { data: true } }), ["nothing"]);
});

test("only a finished, successful result owes structured content", () => {
  const expectation = { outputSchema: true };
  assert.deepEqual(kindsOf({ content: [text], isError: false }, expectation), ["missing-structured"]);
  assert.deepEqual(kindsOf({ content: [text], isError: true }, expectation), []);
  assert.deepEqual(kindsOf({ resultType: "input_required", requestState: "a" }, expectation), []);
  assert.deepEqual(kindsOf({ task: { taskId: "t1" } }, expectation), []);
  assert.deepEqual(kindsOf({ task: { title: "Buy milk" } }, expectation), ["not-a-result"]);
});

test("an object that may hold more proves no field missing", () => {
  assert.deepEqual(resultProblems({ ...shapeOfJson({}), open: true }, { outputSchema: true }), []);
});

test("recursion decides which rule reports a root", () => {
  const ruleFor = (json) => rootProblem(schemaOfJson(json))?.rule;
  const $defs = { Node: { type: "object", properties: { next: { $ref: "#/$defs/Node" } } }, Leaf: { type: "object" } };
  assert.equal(ruleFor({ $ref: "#/$defs/Node", $defs }), "recursive-schema");
  assert.equal(ruleFor({ $ref: "#/$defs/Leaf", $defs }), "schema-root-type");
  assert.equal(ruleFor({ type: ["object", "null"] }), "schema-root-type");
  assert.equal(ruleFor({ type: "object", $ref: "#/$defs/Node", $defs }), undefined);
});

test("a very deep schema is judged without running out of stack", () => {
  let schema = { type: "array" };
  for (let depth = 0; depth < 20_000; depth++) schema = { type: "array", items: schema };
  const root = schemaOfJson(schema);
  assert.equal(rootProblem(root).rule, "schema-root-type");
  assert.deepEqual(
    inputPortabilityProblems(root).map(({ kind }) => kind),
    ["array-items"],
  );
});
