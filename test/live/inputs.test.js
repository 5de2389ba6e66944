import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { z } from "zod";
import { generateInputs, MAX_BOUNDARIES } from "../../src/live/inputs/generate.ts";

const jsonSchema = (schema) => z.toJSONSchema(schema, { io: "input" });

test("an ordinary input comes first, then one field at a time goes to a boundary", () => {
  const schema = z.object({ id: z.string(), count: z.number().optional(), size: z.enum(["s", "m", "l"]) });
  const { normal, boundaries } = generateInputs(jsonSchema(schema));
  assert.deepEqual(normal, { id: "1", count: 1, size: "s" });
  const valuesOf = (key) => new Set(boundaries.map((input) => input[key]));
  assert.deepEqual(valuesOf("id"), new Set(["1", "does-not-exist", "", "x".repeat(1000)]));
  assert.deepEqual(valuesOf("count"), new Set([undefined, 1, 0, -1]));
  assert.deepEqual(valuesOf("size"), new Set(["s", "m", "l"]));
});

test("an example in a description is tried, unless it is an address", () => {
  const tried = (description) =>
    generateInputs(jsonSchema(z.object({ a: z.string().describe(description) }))).boundaries.at(-1).a;
  assert.equal(tried("The order, e.g. 'ORD-7'."), "ORD-7");
  assert.match(tried("The page, such as https://example.com"), /^x+$/);
});

test("hints are laid over the ordinary input, unless the schema forbids them", () => {
  const schema = jsonSchema(z.object({ mode: z.string(), note: z.string().optional() }));
  assert.deepEqual(generateInputs(schema, [{ mode: "raw" }, { note: undefined }, { mode: 7 }]).hinted, [
    { mode: "raw", note: "example" },
    { mode: "example" },
  ]);
});

test("every input fits its schema, and the same schema gives the same inputs", () => {
  const leaves = [
    z.string().min(12).max(14),
    z.string().regex(/^[A-Z]{2}-\d{3}$/),
    z.email(),
    z.url(),
    z.uuid(),
    z.iso.datetime(),
    z.number().int().min(10).multipleOf(7),
    z.number().gt(0).lt(1),
    z.number().negative(),
    z.boolean(),
    z.literal("only"),
    z.any(),
  ];
  const { field } = fc.letrec((tie) => ({
    field: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(...leaves),
      tie("field").map((inner) => z.array(inner).min(2)),
      tie("field").map((inner) => z.record(z.string(), inner)),
      tie("field").map((inner) => inner.nullable()),
      fc.tuple(tie("field"), tie("field")).map((pair) => z.union(pair)),
      fc.tuple(tie("field"), tie("field")).map(([a, b]) => z.strictObject({ a, b: b.optional() })),
    ),
  }));
  fc.assert(
    fc.property(field, (value) => {
      const schema = z.object({ value });
      const inputs = generateInputs(jsonSchema(schema));
      for (const input of [inputs.normal, ...inputs.boundaries]) schema.parse(input);
      assert.deepEqual(generateInputs(jsonSchema(schema)), inputs);
    }),
    { seed: 20260728, numRuns: 60 },
  );
});

test("recursive, huge and impossible schemas end", () => {
  const tree = z.object({
    name: z.string(),
    get children() {
      return z.array(tree);
    },
  });
  tree.parse(generateInputs(jsonSchema(tree)).normal);
  const fields = Array.from({ length: 200 }, (_, index) => [`f${index}`, z.string()]);
  assert.equal(generateInputs(jsonSchema(z.object(Object.fromEntries(fields)))).boundaries.length, MAX_BOUNDARIES);
  const endless = { type: "object", properties: { a: { $ref: "#" }, b: { $ref: "#" } }, required: ["a", "b"] };
  assert.equal(generateInputs(endless).normal, undefined);
  const slow = { type: "object", properties: { a: { type: "string", pattern: "^(x+x+)+y$" } }, required: ["a"] };
  assert.match(generateInputs(slow).normal.a, /^x+y$/);
});

test("addresses are from the reserved ranges", () => {
  const { normal } = generateInputs(jsonSchema(z.object({ page: z.url(), imageUrl: z.string(), ip: z.ipv4() })));
  assert.deepEqual(normal, { page: "https://example.invalid/", imageUrl: "https://example.invalid/", ip: "192.0.2.1" });
});
