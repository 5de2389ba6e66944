import { Node } from "../morph.ts";
import { Declined } from "../../speller.ts";
import { array, type Code, quoted } from "../code.ts";
import { expectedOf } from "../declared-types.ts";
import { argumentsOf, setOption } from "../fields.ts";
import { fileOf } from "../files.ts";
import { alternatives } from "../names.ts";
import type { Rewrite } from "../rewrite.ts";
import { contains, dressed, type Invocation, keyOf, stringValue, valueOf } from "../syntax.ts";
import { loose } from "../terms.ts";
import { redirectValue, stderr } from "./streams.ts";

/** The child's output goes to the parent's stderr. Nothing becomes a pipe, so the parent reads what it read before. */
export function redirectChild(rewrite: Rewrite, start: Invocation, api: string, option: Node | undefined): void {
  const inherit = quoted("inherit");
  const slots = array(inherit, "2", inherit, ...(api === "fork" ? [quoted("ipc")] : []));
  if (!option) return setOption(rewrite, start, forkOptionsIndex(start), "stdio", slots);

  const isOneSlot = keyOf(dressed(option).getParentOrThrow()) === "stdout";
  const changed = alternatives(option).filter((value) => {
    if (Node.isArrayLiteralExpression(value) && !isOneSlot) return redirectSlots(rewrite, value.getElements());
    if (stringValue(value) !== "inherit") return isOneSlot && redirectValue(rewrite, value);
    replaceInherit(rewrite, start, value, isOneSlot ? "2" : slots);
    return true;
  });
  if (changed.length === 0) throw new Declined("the child's `stdio` option is set elsewhere");
}

function replaceInherit(rewrite: Rewrite, start: Invocation, literal: Node, code: Code): void {
  const node = dressed(literal);
  const keepsType = !fileOf(node).typed || contains(start, node) || expectedOf(rewrite.files, node).length > 0;
  // Away from the call the array would widen, and `as const` would make it read-only, which `stdio` does not take.
  if (keepsType) rewrite.replace(node, code);
  else rewrite.change(node, () => loose(code, " as ", code));
}

function redirectSlots(rewrite: Rewrite, slots: readonly Node[]): boolean {
  if (slots.some(Node.isSpreadElement)) return false;
  const changed = slots.slice(1).flatMap((slot, index) =>
    alternatives(slot).filter((value) => {
      if (index > 0 || stringValue(value) !== "inherit") return redirectValue(rewrite, value);
      if (!contains(slot, value)) throw new Declined("the child's `stdio` option is set elsewhere");
      // A stream, unlike a number, leaves the child's other streams the types that they have.
      rewrite.replace(dressed(value), stderr(slot));
      return true;
    }),
  );
  return changed.length > 0;
}

/** `fork` takes its options second, or third after a list of arguments. */
function forkOptionsIndex(start: Invocation): number {
  const given = argumentsOf(start);
  const second = given[1] ? alternatives(given[1]) : [];
  const isList = (node: Node): boolean =>
    Node.isArrayLiteralExpression(node) || /\.(?:slice|map|concat|filter|split)\([^]*\)$/.test(node.getText());
  const index = given.length > 2 || (second.length > 0 && second.every(isList)) ? 2 : 1;
  const isPlain = (options: Node): boolean =>
    Node.isObjectLiteralExpression(options) &&
    !options.getProperties().some(Node.isSpreadAssignment) &&
    (valueOf(options, "silent")?.getText() ?? "false") === "false";
  if (given[index] && !alternatives(given[index]).every(isPlain)) {
    throw new Declined("the options of `fork` may ask for pipes, which the parent reads");
  }
  return index;
}
