import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { FRAMEWORKS } from "../../src/frameworks/index.ts";
import { testPagesIn } from "../support/cases.js";
import { ROOT } from "../support/fixtures.js";

const folder = join(ROOT, "fixtures/frameworks");
testPagesIn(folder);

test("each framework has a case, and a row in the manual", () => {
  const cases = readdirSync(folder).map((page) => readFileSync(join(folder, page), "utf8"));
  const manual = readFileSync(join(ROOT, "docs/frameworks.md"), "utf8");
  for (const name of FRAMEWORKS.map(({ packages }) => packages[0])) {
    assert.ok(manual.includes(`\`${name}\``), `${name} is not in the manual`);
    assert.ok(cases.join().includes(`from "${name}`), `${name} has no case`);
  }
});
