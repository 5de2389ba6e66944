import { Node } from "../morph.ts";
import { Declined } from "../../speller.ts";
import { replaceLiteral } from "../fields.ts";
import { fileOf } from "../files.ts";
import { usesOf } from "../names.ts";
import type { Rewrite } from "../rewrite.ts";
import { bare, contains, stringValue } from "../syntax.ts";

/** Makes a member access, an element of a pattern or an import take another member. A local name stays. */
export function renameMember(rewrite: Rewrite, reference: Node, name: string): void {
  const node = takerOf(reference);
  if (Node.isPropertyAccessExpression(node)) return replaceText(rewrite, node.getNameNode(), name);
  if (Node.isElementAccessExpression(node) && stringValue(node.getArgumentExpression()) !== undefined) {
    return replaceLiteral(rewrite, bare(node.getArgumentExpressionOrThrow()), name);
  }
  if (Node.isBindingElement(node)) {
    const key = node.getPropertyNameNode();
    return key ? replaceText(rewrite, key, name) : rewrite.splice(node, node.getStart(), node.getStart(), `${name}: `);
  }
  if (!Node.isImportSpecifier(node)) throw new Declined("it is not plain where the output's destination is chosen");
  replaceText(rewrite, node.getNameNode(), node.getAliasNode() ? name : `${name} as ${node.getName()}`);
}

/** The node that takes a member from its object, given that node or a name in it. */
export function takerOf(reference: Node): Node {
  const parent = reference.getParent();
  return Node.isBindingElement(parent) || Node.isImportSpecifier(parent) ? parent : bare(reference);
}

export function replaceText(rewrite: Rewrite, node: Node, text: string): void {
  rewrite.splice(node, node.getStart(), node.getEnd(), text);
}

/** The variable or import that holds what `reference` gives, with its name. */
export function aliasOf(reference: Node): { declaration: Node; name: string } | undefined {
  const taker = takerOf(reference);
  if (Node.isImportSpecifier(taker))
    return { declaration: taker, name: (taker.getAliasNode() ?? taker.getNameNode()).getText() };
  const declaration = Node.isBindingElement(taker) ? taker : taker.getFirstAncestor((node) => !Node.isExpression(node));
  const isVariable = Node.isBindingElement(declaration) || Node.isVariableDeclaration(declaration);
  return isVariable ? { declaration, name: declaration.getName() } : undefined;
}

/** Declines to change an alias of stdout through which the server's own replies may go as well. */
export function requireLogOnly(reference: Node, write: Node): void {
  const alias = contains(write, reference) ? undefined : aliasOf(reference);
  if (!alias) return;
  const others = usesOf(alias.name, alias.declaration).filter((use) => !contains(write, use));
  const isHandedOn = others.some(
    (use) => Node.isNewExpression(use.getParent()) && use.getParentOrThrow().getText().includes("Transport"),
  );
  if (isHandedOn || (others.length > 0 && /\bjsonrpc\b|stdout\.write\s*=[^=]/.test(fileOf(reference).text))) {
    throw new Declined(`protocol messages may also be sent through \`${alias.name}\``);
  }
}
