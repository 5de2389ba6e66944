import { type CallExpression, Node } from "../morph.ts";
import { PLAIN_METHODS } from "../../../model/console-methods.ts";
import { Declined } from "../../speller.ts";
import { fileOf } from "../files.ts";
import { globalName, mentionsOf } from "../names.ts";
import type { Rewrite } from "../rewrite.ts";
import { bare, contains, functionOf, stringValue } from "../syntax.ts";
import { addHelper } from "../top-level.ts";
import { renameMember, requireLogOnly, takerOf } from "./members.ts";

/** Methods that share state, which each console has for itself. */
const TIMERS = ["time", "timeLog", "timeEnd"];
const COUNTERS = ["count", "countReset"];
const GROUPS = ["group", "groupCollapsed", "groupEnd"];

export function redirectConsole(rewrite: Rewrite, write: Node, reference: Node, method: string): void {
  requireLogOnly(reference, write);
  const taker = takerOf(reference);
  const isComputed = Node.isElementAccessExpression(taker) && stringValue(taker.getArgumentExpression()) === undefined;
  if (PLAIN_METHODS.includes(method) && !isComputed && !isGrouped(taker) && !replacesError(taker)) {
    return renameMember(rewrite, taker, "error");
  }

  const holder = Node.isBindingElement(taker) ? taker.getParent().getParent() : taker;
  let owner: Node | undefined;
  if (Node.isVariableDeclaration(holder)) owner = holder.getInitializer();
  else if (Node.isPropertyAccessExpression(holder) || Node.isElementAccessExpression(holder))
    owner = holder.getExpression();
  if (!owner) throw new Declined(`\`${method}\` is not taken from the console in a way that can be redirected`);

  const name = stderrConsole(rewrite, owner);
  for (const each of [owner, ...partnersOf(write, method)]) rewrite.share(each, each.getStart(), each.getEnd(), name);
}

/** The name of the file's console that prints everything on stderr. */
export function stderrConsole(rewrite: Rewrite, from: Node): string {
  const { root, style } = fileOf(from);
  return addHelper(rewrite, from, "stderrConsole", (name) => [
    `const ${name} = new ${globalName("console", root)}.Console(${globalName("process", root)}.stderr)${style.semicolon}`,
  ]);
}

interface ConsoleCall {
  readonly console: Node;
  readonly method: string;
  readonly call: CallExpression;
}

function consoleCalls(from: Node, methods: readonly string[]): ConsoleCall[] {
  return methods.flatMap((method) =>
    mentionsOf(fileOf(from), method).flatMap((name) => {
      const access = name.getParent();
      const call = access.getParent();
      if (!Node.isPropertyAccessExpression(access) || !Node.isCallExpression(call)) return [];
      const owner = access.getExpression();
      return /^(?:global(?:This)?\.)?console$/.test(owner.getText()) ? [{ console: owner, method, call }] : [];
    }),
  );
}

/** The `console` of each call that works on the same timer, counter or group, and so has to move as well. */
function partnersOf(write: Node, method: string): Node[] {
  const family = [TIMERS, COUNTERS, GROUPS].find((methods) => methods.includes(method));
  if (!family || !Node.isCallExpression(write)) return [];
  const labelOf = (call: CallExpression): string | undefined =>
    call.getArguments().length === 0 ? "default" : stringValue(call.getArguments()[0]);
  const label = family === GROUPS ? undefined : labelOf(write);
  const partners = consoleCalls(write, family).filter(
    ({ call }) => label === undefined || (labelOf(call) ?? label) === label,
  );

  const isDirect = partners.some(({ call }) => call === write);
  if (family === TIMERS && isDirect && !partners.some((partner) => partner.method === "time")) {
    throw new Declined("the timer is started in another file, and both calls have to use one console");
  }
  return partners.map((partner) => partner.console);
}

/** A group indents only what is printed on its own console. */
function isGrouped(node: Node): boolean {
  return consoleCalls(node, GROUPS).some(
    ({ call }) =>
      call.getStart() < node.getStart() &&
      contains(functionOf(call) ?? call.getSourceFile(), node) &&
      (functionOf(call) !== undefined || functionOf(node) === undefined),
  );
}

/** Inside a replacement for `console.error`, calling that would never end. */
function replacesError(node: Node): boolean {
  return node
    .getAncestors()
    .some((each) => Node.isBinaryExpression(each) && bare(each.getLeft()).getText() === "console.error");
}
