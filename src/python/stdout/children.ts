import { ALWAYS, and, not, type Condition } from "../../evaluator/conditions.ts";
import { promising, risky } from "../../evaluator/behaviours.ts";
import { truthy } from "../../evaluator/operators.ts";
import type { Run } from "../../evaluator/run.ts";
import {
  ABSENT,
  isNullish,
  opaque,
  type Literal,
  type Behaviour,
  type Library,
  type Term,
} from "../../evaluator/terms.ts";
import { where } from "../../evaluator/unions.ts";
import { valueGiven } from "../semantics/arguments.ts";
import { isStdout, noteWrite } from "./streams.ts";

function inherits(run: Run, stdout: Term): Condition {
  // Where precision was lost, the test that rules None out may have been lost with it.
  const isNone = (atom: Literal): boolean => atom === ABSENT || (isNullish(atom) && !atom.guess && !run.frame.blurred);
  return where(stdout, (atom) => (atom.kind === "literal" ? atom.value === 1 || isNone(atom) : isStdout(atom)));
}

/** A child gets descriptor 1 itself, whatever `sys.stdout` is. */
function starting(api: string): Behaviour {
  return risky((run, call) => {
    const captured = truthy(run, valueGiven(call, "capture_output"));
    noteWrite(run, and(inherits(run, valueGiven(call, "stdout")), not(captured)), call.site, { kind: "child", api });
    return opaque(api.endsWith("call") ? "number" : undefined, call.site);
  });
}

/** The constants are known not to be None, which is all that matters of them. */
const CONSTANTS = { PIPE: {}, DEVNULL: {}, STDOUT: {} };

export const SUBPROCESS: Library = {
  ...CONSTANTS,
  ...Object.fromEntries(["run", "call", "check_call", "Popen"].map((name) => [name, starting(`subprocess.${name}`)])),
};

export const ASYNC_SUBPROCESS: Readonly<Record<string, Library>> = {
  ...CONSTANTS,
  create_subprocess_exec: promising(starting("asyncio.create_subprocess_exec")),
  create_subprocess_shell: promising(starting("asyncio.create_subprocess_shell")),
};

export const system: Behaviour = (run, call) => {
  const command = call.args[0]?.value;
  const redirected = command?.kind === "literal" && /(^|[^2])>/.test(String(command.value));
  if (!redirected) noteWrite(run, ALWAYS, call.site, { kind: "child", api: "os.system" });
  return opaque("number", call.site);
};
