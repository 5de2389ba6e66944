import { dirname, join } from "node:path";
import { argument, nothing, promising } from "../../evaluator/behaviours.ts";
import { standInInstance } from "../../evaluator/classes.ts";
import { not, or } from "../../evaluator/conditions.ts";
import { findMethod } from "../../evaluator/members.ts";
import { equals, nullish } from "../../evaluator/operators.ts";
import { described, literal, type Behaviour } from "../../evaluator/terms.ts";
import { within } from "../../evaluator/unions.ts";
import type { Framework } from "../framework.ts";
import { option } from "../options.ts";
import { currentServer, externalBase, newServer, registerTool, serve } from "../registration.ts";

const PACKAGE = "mcp-framework";
const contract = { data: true, string: true, number: true, block: true, blocks: true, resultsAreData: true };

const MCPServer: Behaviour = (run, construction) => {
  const server = newServer(run, construction, PACKAGE);
  const start = promising((_run, call) => {
    // It loads every module in the `tools` folder beside the script that was started.
    for (const file of run.host.sourceFilesUnder(join(dirname(run.entry), "tools")))
      run.host.import(run, file, call.site);
    const { value: type } = option(run, argument(construction, 0), "transport", "type");
    const stdio = or(nullish(run, type), equals(run, type, literal("stdio")));
    within(run, stdio, () => serve(run, server, "stdio", call.site, "start"));
    within(run, not(stdio), () => serve(run, server, "http", call.site, "start"));
    return nothing(run, call);
  });
  return described({ start }, construction.site);
};

export const mcpFramework: Framework = {
  packages: [PACKAGE],
  library: { MCPServer },
  toolMark: /\bextends\s+MCPTool\b/,
  classDefined(run, defined) {
    const base = externalBase(defined);
    const handler =
      base?.module === PACKAGE && base.key === "MCPTool" ? findMethod(defined, "execute")?.value : undefined;
    if (!handler) return;
    const self = standInInstance(run, defined, defined.origin);
    const name = self.fields.get("name");
    if (name)
      registerTool(run, currentServer(run, defined.origin, PACKAGE), defined.origin, {
        name,
        handler,
        self,
        input: self.fields.get("schema"),
        contract,
      });
  },
};
