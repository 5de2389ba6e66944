import { join } from "node:path";
import { testPagesIn } from "../support/cases.js";
import { ROOT } from "../support/fixtures.js";

testPagesIn(join(ROOT, "fixtures/shapes"));
