import type { Rule } from "./rule.ts";
import { noteAt } from "./shared/calls.ts";
import { fastMcpImports, placed, PYTHON_SDK, sdkMajor } from "./shared/migration.ts";

export const unboundedSdk: Rule = {
  id: "unbounded-sdk",
  severity: "error",
  summary: "Python code is written for SDK 1, but its requirement on `mcp` lets an install get SDK 2.",
  *audit(server) {
    const [sdk1Import] = fastMcpImports(server);
    if (server.sdk?.name !== PYTHON_SDK || (sdkMajor(server) !== 1 && !sdk1Import)) return;
    const declaration = server.declarationOf(PYTHON_SDK);
    if (!declaration?.allows("2.0.0")) return;
    yield {
      ...placed(declaration),
      when: "now",
      resolvedBy: "person",
      message: "The code is written for SDK 1, and the requirement on `mcp` has no upper bound",
      effect: "`pip install` and `uvx`, which read no lockfile, get SDK 2, and the server fails as it starts.",
      help: "Add `<2` to the requirement until the code has moved to SDK 2.",
      related: noteAt(sdk1Import ?? server.at, "This needs SDK 1"),
    };
  },
};
