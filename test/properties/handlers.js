import fc from "fast-check";

export const SCHEMA =
  '{ on: z.boolean(), kind: z.enum(["a", "b", "c"]), note: z.string().optional(), count: z.number(), ids: z.array(z.number()) }';

/** Arguments that between them take every path which a generated handler has. */
export const INPUTS = [true, false].flatMap((on) =>
  ["a", "b", "c"].flatMap((kind) =>
    [undefined, "", "x", "y"].flatMap((note) =>
      [0, 1].flatMap((count) => [[], [1], [1, 2]].map((ids) => ({ on, kind, note, count, ids }))),
    ),
  ),
);

const form = (write, ...parts) => fc.tuple(...parts).map((values) => write(...values));
const often = (arbitrary, weight = 3) => ({ arbitrary, weight });

const simpleTest = fc.constantFrom(
  "on",
  "!on",
  'kind === "a"',
  'kind !== "b"',
  "note",
  "!note",
  "note === undefined",
  "note != null",
  "count",
  "value",
  "value === undefined",
  'typeof value === "string"',
);
const condition = fc.oneof(
  often(simpleTest),
  form((left, operator, right) => `${left} ${operator} ${right}`, simpleTest, fc.constantFrom("&&", "||"), simpleTest),
);

const simpleText = fc.oneof(
  often(
    fc.constantFrom('"text"', "kind", "`n${count}`", 'String(note ?? "")', "JSON.stringify({ note })", "await later()"),
  ),
  often(fc.constantFrom("value", "note", "note?.toUpperCase()", "JSON.stringify(note)", "JSON.stringify(value)"), 2),
  fc.constantFrom(
    '({ a: "first", b: "second" })[kind]',
    "ids.map(String)",
    'ids.join(", ")',
    "await later().then((word) => word.length)",
    'await request().then(() => "sent", () => undefined)',
    "(await Promise.all([later(), count]))[0]",
    '(({ label = "none" }) => label)({ label: note })',
    "note && note.trim()",
    "JSON.stringify(ids.find((id) => id > 1))",
  ),
  fc.constantFrom("count", "on", "ids", "{ kind }", "null", "undefined", "later()"),
);
const text = fc.oneof(
  often(simpleText),
  form(
    (left, operator, right) => `(${left}) ${operator} (${right})`,
    simpleText,
    fc.constantFrom("??", "||"),
    simpleText,
  ),
  form((test, left, right) => `${test} ? ${left} : ${right}`, condition, simpleText, simpleText),
);

const result = fc.oneof(
  form((value) => `reply(${value})`, text),
  form((value) => `{ content: [{ type: "text", text: ${value} }] }`, text),
);
const exit = fc.oneof(
  often(
    form((value) => `return ${value};`, result),
    8,
  ),
  fc.constantFrom("return;", 'throw new Error("failed");', "fail();"),
);
const assignment = form((operator, value) => `value ${operator} ${value};`, fc.constantFrom("=", "??="), text);

function block(depth) {
  const step = depth === 0 ? assignment : fc.oneof(assignment, often(compound(block(depth - 1)), 4));
  const lines = (steps, last) => [...steps, last ?? []].flat().join("\n");
  return form(lines, fc.array(step, { maxLength: 2 }), fc.option(exit, { freq: 3 }));
}

function compound(body) {
  const arm = (label) =>
    fc.oneof(often(form((code) => `${label}: {\n${code}\nbreak;\n}`, body)), fc.constantFrom(`${label}:`, ""));
  return fc.oneof(
    form((test, code) => `if (${test}) {\n${code}\n}`, condition, body),
    form((test, yes, no) => `if (${test}) {\n${yes}\n} else {\n${no}\n}`, condition, body, body),
    form(
      (...arms) => `switch (kind) {\n${arms.join("\n")}\n}`,
      ...['case "a"', 'case "b"', 'case "c"', "default"].map(arm),
    ),
    form((code, caught) => `try {\nawait request();\n${code}\n} catch {\n${caught}\n}`, body, body),
    form((code) => `try {\n${code}\n} finally {\nvoid kind;\n}`, body),
    form((code) => `do {\nif (on) break;\n${code}\n} while (false);`, body),
    form((code) => `await (async () => {\n${code}\n})();`, body),
    form((code) => `for (const id of ids) {\n${code}\n}`, body),
  );
}

const PARAMETERS = "{ on, kind, note, count, ids }";

/** The source of an async function, which may leave the work to a helper of its own. */
export const handler = form(
  (body, wrap) => wrap(`let value;\n${body}`),
  block(2),
  fc.constantFrom(
    (body) => `async (${PARAMETERS}) => {\n${body}\n}`,
    (body) => `logged(async (${PARAMETERS}) => {\n${body}\n})`,
    (body) => `async (${PARAMETERS}) => later().then(async () => {\n${body}\n})`,
    (body) =>
      `async (${PARAMETERS}) => new Promise((resolve, reject) => {\n(async () => {\n${body}\n})().then(resolve, reject);\n})`,
    (body) => `async (args) => new (class {\nasync run(${PARAMETERS}) {\n${body}\n}\n})().run(args)`,
    (body) => `async (args) => {\nasync function work(${PARAMETERS}) {\n${body}\n}\nreturn await work(args);\n}`,
    (body) =>
      `async (args) => {\nconst work = async (${PARAMETERS}) => {\n${body}\n};\nreturn (await work(args)) ?? reply("none");\n}`,
  ),
);

export const HELPERS = `import { request } from "outside";
const reply = (text) => ({ content: [{ type: "text", text }] });
const later = async () => "later";
const logged = (run) => async (...args) => {
  try {
    return await run(...args);
  } finally {
    await later();
  }
};
function fail() {
  throw new Error("failed");
}`;
