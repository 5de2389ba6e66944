import { Node } from "./morph.ts";
import type { Repair } from "../../model/repair.ts";
import type { Span } from "../../model/span.ts";
import { fileOf } from "./files.ts";
import { textBlock, wrapNode } from "./results.ts";
import type { Rewrite } from "./rewrite.ts";
import { allowAwait, keepsLiterals } from "./signatures.ts";
import { bare, dressed } from "./syntax.ts";
import { awaited, call, member } from "./terms.ts";
import { asText, withoutDisguise } from "./text.ts";

export function wrapEach(rewrite: Rewrite, { at, kinds }: Extract<Repair, { kind: "wrap-each" }>): void {
  const node = dressed(rewrite.files.expression(at));
  const list = bare(node);
  if (Node.isArrayLiteralExpression(list) && !list.getElements().some(Node.isSpreadElement)) {
    for (const element of list.getElements()) wrapNode(rewrite, element, { from: "data", to: "block", kinds });
    return;
  }
  const [name, type] = kinds.every((kind) => kind === "string") ? ["text", "string"] : ["item", "unknown"];
  // The list may be of type `any`, which gives a callback's parameter no type.
  const parameter = fileOf(node).typed ? `${name}: ${type}` : name;
  const text = asText(rewrite, node, { code: name, binding: "tight", name }, { kinds });
  const block = textBlock(text, keepsLiterals(rewrite, node));
  const inner = withoutDisguise(node, /^(?!(?:any|string)\[\]$)/);
  rewrite.change(node, (term) => member(term, [`.map((${parameter}) => (`, block, "))"]), inner);
}

export function awaitEach(rewrite: Rewrite, { at }: { at: Span }): void {
  const node = bare(rewrite.files.expression(at));
  allowAwait(rewrite, node);
  rewrite.change(node, (term) => awaited(call("Promise.all", term)));
}
