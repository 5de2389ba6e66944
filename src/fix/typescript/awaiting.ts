import { Node } from "./morph.ts";
import { isObject } from "./code.ts";
import { isEvidentPromise } from "./evident.ts";
import type { Rewrite } from "./rewrite.ts";
import { allowAwait } from "./signatures.ts";
import { contains, functionOf, returnerOf } from "./syntax.ts";
import { asOperand, asValue, awaited, call, member, type Term } from "./terms.ts";

/** As `Rewrite.change`, but on what the expression resolves to if `isPromise`. */
export function changeResolved(
  rewrite: Rewrite,
  node: Node,
  isPromise: boolean | undefined,
  build: (term: Term) => Term,
  inner = node,
): void {
  if (!isPromise || Node.isAwaitExpression(inner)) return rewrite.change(node, build, inner);
  if (!isReturnedFromTry(node)) {
    allowAwait(rewrite, node);
    return rewrite.change(node, (term) => build(awaited(term)), inner);
  }
  const body = build({ code: "result", binding: "tight", name: "result" });
  const callback = ["(result) => ", isObject(body.code) ? asOperand({ ...body, binding: "loose" }) : asValue(body)];
  const asPromise = (term: Term): Term => (isEvidentPromise(inner) ? term : call("Promise.resolve", term));
  rewrite.change(node, (term) => member(asPromise(term), [".then(", callback, ")"]), inner);
}

/** An `await` here would hand the `catch` failures that pass it by today, and so change replies that are valid. */
function isReturnedFromTry(node: Node): boolean {
  const returner = returnerOf(node);
  return (
    returner !== undefined &&
    node
      .getAncestors()
      .some((each) => Node.isTryStatement(each) && functionOf(each) === returner && contains(each.getTryBlock(), node))
  );
}
