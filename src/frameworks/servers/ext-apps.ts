import { argument } from "../../evaluator/behaviours.ts";
import { callMethod } from "../../evaluator/call-sites.ts";
import type { Behaviour } from "../../evaluator/terms.ts";
import { distribute } from "../../evaluator/unions.ts";
import type { Framework } from "../framework.ts";
import { otherHandlers } from "../registration.ts";

const registerAppTool: Behaviour = (run, call) =>
  distribute(run, argument(call, 0), (self) =>
    callMethod(run, self, "registerTool", { ...call, self, args: call.args.slice(1) }),
  );

export const extApps: Framework = {
  packages: ["@modelcontextprotocol/ext-apps"],
  library: { registerAppTool, registerAppResource: otherHandlers },
  toolMark: /\bregisterAppTool\(/,
};
