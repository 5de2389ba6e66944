import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { spell, spellingTests } from "./support.js";

const toText =
  (kinds, more = {}) =>
  (at) => ({ kind: "to-text", at, kinds: kinds.split(" "), ...more });

/** A case that only changes the value of one `text` field. */
const value = (before, fix, after, setUp = "") => ({
  before: `${setUp}const block: { text: string } = { text: ${before} };`,
  fix,
  after: `${setUp}const block: { text: string } = { text: ${after} };`,
});

spellingTests({
  "an object becomes JSON": value("«user»", toText("object"), "JSON.stringify(user)"),
  "a number becomes its digits": value("«user.id + 1»", toText("number"), "String(user.id + 1)"),
  "a missing string becomes empty": value("«user.name»", toText("string undefined"), 'user.name ?? ""'),
  "?? is kept apart from ||": value(
    "«user.name || user.tags[0]»",
    toText("string undefined"),
    '(user.name || user.tags[0]) ?? ""',
  ),
  "?? continues a chain": value(
    "«user.name ?? user.tags[0]»",
    toText("string undefined"),
    'user.name ?? user.tags[0] ?? ""',
  ),
  "?? covers a whole conditional": value(
    '«flag ? user.name : "x"»',
    toText("string undefined"),
    '(flag ? user.name : "x") ?? ""',
  ),
  "a missing number becomes empty": value(
    "«user.name?.length»",
    toText("number undefined"),
    'String(user.name?.length ?? "")',
  ),
  "a literal undefined is replaced": value("«undefined as any»", toText("undefined"), '""'),
  "a false ! goes": value("«user.name»!", toText("string undefined"), 'user.name ?? ""'),
  "a false cast goes": value("«user» as unknown as string", toText("object"), "JSON.stringify(user)"),
  "a cast that the fallback needs stays": value(
    "«either() as string»",
    toText("string undefined"),
    '(either() as string) ?? ""',
  ),
  "a comma expression stays one argument": value(
    "(«work(), user»)",
    toText("object"),
    "JSON.stringify((work(), user))",
  ),
  "a variable that may be a string is tested": value(
    "«data»",
    toText("string object"),
    'typeof data === "string" ? data : JSON.stringify(data)',
    "declare const data: string | object;\n",
  ),
  "a variable that may be missing is tested": value(
    "«data»",
    toText("object null"),
    'data ? JSON.stringify(data) : ""',
    "declare const data: object | null;\n",
  ),
  "a caught error gives its message": value(
    "«error»",
    toText("object", { className: "Error" }),
    "error instanceof Error ? error.message : String(error)",
    "declare const error: unknown;\n",
  ),
  "a date gives ISO text": value("«new Date»", toText("object", { className: "Date" }), "(new Date).toISOString()"),
  "a missing date gives empty text": value(
    "«when»",
    toText("object undefined", { className: "Date" }),
    'when?.toISOString() ?? ""',
    "declare const when: Date | undefined;\n",
  ),
  "a map keeps its entries": value(
    "«new Map([[1, 2]])»",
    toText("object", { className: "Map" }),
    "JSON.stringify(Object.fromEntries(new Map([[1, 2]])))",
  ),
  "a set that may be missing keeps its items": value(
    "«tags»",
    toText("object undefined", { className: "Set" }),
    "JSON.stringify(Array.from(tags ?? []))",
    "declare const tags: Set<string> | undefined;\n",
  ),
  "a buffer gives UTF-8": value(
    '«Buffer.from("a")»',
    toText("object", { className: "Buffer" }),
    'Buffer.from("a").toString("utf8")',
  ),
  "a buffer gives base64": value(
    '«Buffer.from("a")» as any',
    (at) => ({ kind: "to-base64", at }),
    'Buffer.from("a").toString("base64")',
  ),
  "a missing argument of JSON.stringify becomes null": value(
    "JSON.stringify(«flag && user.name», null, 2)",
    (at) => ({ kind: "default-null", at }),
    "JSON.stringify((flag && user.name) ?? null, null, 2)",
  ),
  "a function is declined": { before: "const text = «work»;", fix: toText("function"), declined: /meant to be called/ },
  "a shorthand is written out": {
    before: "const text = user;\nconst block = { «text» };",
    fix: toText("object"),
    after: "const text = user;\nconst block = { text: JSON.stringify(text) };",
  },
  "a shorthand is renamed and converted by one fix": {
    before: 'const json = user;\nconst block = «{ type: «"json"», «json» }»;',
    fix: (object, type, at) => [
      toText("object")(at),
      { kind: "replace-string", at: type, text: "text" },
      { kind: "rename-field", object, from: "json", to: "text" },
    ],
    after: 'const json = user;\nconst block = { type: "text", text: JSON.stringify(json) };',
  },
  "JSON is indented where the file indents it": {
    before: "JSON.stringify(user, null, 2);\nconst text = «user»;",
    fix: toText("object"),
    after: "JSON.stringify(user, null, 2);\nconst text = JSON.stringify(user, null, 2);",
  },
  "one helper serves every call of unknown kind, in the file's style": {
    before: `
      import { join } from 'node:path' // paths

      export function run() {
      \treturn [«either()», «join('a')»]
      }`,
    fix: (...spans) => ({ each: spans.map(toText("unknown")) }),
    after: `
      import { join } from 'node:path' // paths

      function toText(value: unknown): string {
      \tif (value === undefined || value === null) return ''
      \tif (typeof value !== 'object') return String(value)
      \treturn JSON.stringify(value)
      }

      export function run() {
      \treturn [toText(either()), toText(join('a'))]
      }`,
  },
  "the helper goes below a shebang and a licence, under a free name": {
    name: "server.cjs",
    before: `
      #!/usr/bin/env node
      // Licensed to all.

      /** Runs. */
      const run = (toText) => «toText()»;`,
    fix: toText("string object"),
    after: `
      #!/usr/bin/env node
      // Licensed to all.

      function toText2(value) {
        if (value === undefined || value === null) return "";
        if (typeof value !== "object") return String(value);
        return JSON.stringify(value);
      }

      /** Runs. */
      const run = (toText) => toText2(toText());`,
  },
  "a promise is awaited": {
    before: "const run = async () => ({ text: «load()» });",
    fix: toText("object", { await: true }),
    after: "const run = async () => ({ text: JSON.stringify(await load()) });",
  },
  "a handler that the SDK calls becomes async once": {
    before: 'server.tool("a", () => ({ content: [{ type: "text", text: JSON.stringify([«load()», «load()»]) }] }));',
    fix: (...spans) => ({ each: spans.map((at) => ({ kind: "await", at })) }),
    after:
      'server.tool("a", async () => ({ content: [{ type: "text", text: JSON.stringify([await load(), await load()]) }] }));',
  },
  "so does a named one that nothing else calls": {
    before: 'function run() {\n  return { content: [], id: «load()» };\n}\nserver.tool("a", run);',
    fix: (at) => ({ kind: "await", at }),
    after: 'async function run() {\n  return { content: [], id: await load() };\n}\nserver.tool("a", run);',
  },
  "any other function stays as it is": {
    before: "const blocks = [1].map(() => ({ text: «load()» }));",
    fix: (at) => ({ kind: "await", at }),
    declined: /not async/,
  },
  "a span that is no expression is declined": {
    before: "«const a» = 1;",
    fix: toText("number"),
    declined: /not an expression/,
  },
});

test("every spelling gives the right text and evaluates its value once", async () => {
  const samples = {
    string: [
      ["", ""],
      ['"a"\n', '"a"\n'],
    ],
    number: [
      [0, "0"],
      [1.5, "1.5"],
    ],
    boolean: [[false, "false"]],
    bigint: [[7n, "7"]],
    object: [[{ a: 1 }, '{"a":1}']],
    array: [[[1, "b"], '[1,"b"]']],
    undefined: [[undefined, ""]],
    null: [[null, ""]],
  };
  const forms = fc.constantFrom("value", "next()", "holder.value", "true && next()", "0 ? 0 : next()");
  const property = fc.asyncProperty(fc.subarray(Object.keys(samples), { minLength: 1 }), forms, async (kinds, form) => {
    const source = `export default (value, next, holder) => «${form}»;`;
    const { file } = await spell(source, toText(kinds.join(" ")), { name: "text.mjs" });
    const { default: run } = await import(file);
    for (const [sample, text] of kinds.flatMap((kind) => samples[kind])) {
      let reads = 0;
      const next = () => (reads++, sample);
      assert.equal(run(sample, next, Object.defineProperty({}, "value", { get: next })), text);
      assert.equal(reads, form === "value" ? 0 : 1);
    }
  });
  await fc.assert(property, { seed: 2, numRuns: 150 });
});
