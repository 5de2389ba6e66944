import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { spell } from "./support.js";

const require = createRequire(import.meta.url);
const isLoaded = () => require.resolve("ts-morph") in require.cache;

test("ts-morph is loaded only for a fix that does more than swap a word", async () => {
  const toStderr = (method) => (at, reference) => ({
    kind: "to-stderr",
    at,
    sink: { kind: "console", method, reference },
  });
  assert.equal((await spell("««console.log»(1)»;", toStderr("log"))).text, "console.error(1);");
  assert.equal(isLoaded(), false);
  await spell("««console.dir»(1)»;", toStderr("dir"));
  assert.equal(isLoaded(), true);
});
