import { argument, each, nothing, promising } from "../../evaluator/behaviours.ts";
import { eachItem, itemsOf } from "../../evaluator/collections.ts";
import { not, or } from "../../evaluator/conditions.ts";
import { equals, nullish } from "../../evaluator/operators.ts";
import { described, literal, type Behaviour, type Invocation, type Term } from "../../evaluator/terms.ts";
import { within } from "../../evaluator/unions.ts";
import type { Framework } from "../framework.ts";
import { option } from "../options.ts";
import { newServer, otherHandlers, registerDefinition, serve } from "../registration.ts";

const TOOL = {
  input: ["parameters"],
  handler: "execute",
  contract: { nothing: true, string: true, block: true, dataWithSchema: true },
};

const FastMCP: Behaviour = (run, construction) => {
  const server = newServer(run, construction, "fastmcp");
  const add = (call: Invocation, tool: Term): void => registerDefinition(run, server, call.site, tool, TOOL);
  return described(
    {
      addTool: (_run, call) => (add(call, argument(call, 0)), nothing(run, call)),
      addTools: (_run, call) => (
        eachItem(run, itemsOf(run, argument(call, 0), call.site), ({ value }) => add(call, value)),
        nothing(run, call)
      ),
      ...each("addResource addResourceTemplate addPrompt on", otherHandlers),
      start: promising((_run, call) => {
        const { value: type } = option(run, argument(call, 0), "transportType");
        const stdio = or(nullish(run, type), equals(run, type, literal("stdio")));
        within(run, stdio, () => serve(run, server, "stdio", call.site, "start"));
        within(run, not(stdio), () => serve(run, server, "http", call.site, "start"));
        return nothing(run, call);
      }),
    },
    construction.site,
  );
};

export const fastMcp: Framework = { packages: ["fastmcp"], library: { FastMCP } };
