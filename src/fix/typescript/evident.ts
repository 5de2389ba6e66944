import { Node } from "./morph.ts";
import { hasMember, resolve } from "./declared-types.ts";
import type { Files } from "./files.ts";
import { alwaysLeaves } from "./flow.ts";
import { constantValue, definitionOf } from "./names.ts";
import { bare, calleeName, isFunction, keyOf, returnsOf, stringValue, valueOf } from "./syntax.ts";

/** What an expression is by its syntax alone. */
export function writtenKind(node: Node): "string" | "object" | "result" | undefined {
  const inner = bare(node);
  if (stringValue(inner) !== undefined || Node.isTemplateExpression(inner)) return "string";
  if (!Node.isObjectLiteralExpression(inner) || inner.getProperties().some(Node.isSpreadAssignment)) return undefined;
  const content = valueOf(inner, "content");
  if (!content) return "object";
  return Node.isArrayLiteralExpression(content) ? "result" : undefined;
}

export function isEvidentPromise(node: Node): boolean {
  if (Node.isNewExpression(node)) return node.getExpression().getText() === "Promise";
  return isChained(node, /^(?:then|catch|finally)$/) && !node.getText().includes("?.");
}

/** Whether an expression, once awaited, is plainly a tool result. It follows calls of the project's own functions. */
export function isEvidentResult(files: Files, node: Node, seen: readonly Node[] = []): boolean {
  const inner = bare(node);
  if (Node.isAwaitExpression(inner)) return isEvidentResult(files, inner.getExpression(), seen);
  if (!Node.isCallExpression(inner)) return writtenKind(inner) === "result" && holdsBlocks(inner);
  const callee = isChained(inner, /^then$/) ? inner.getArguments()[0] : inner.getExpression();
  const target = callee && functionBehind(files, callee);
  if (!isFunction(target) || seen.includes(target)) return false;

  const declared = resolve(files, target.getReturnTypeNode());
  if (declared.length > 0 && declared.every((type) => type.getText() === "CallToolResult")) return true;
  if (declared.some((type) => !hasMember(type, "content") && type.getText() !== "any")) return false;
  const body = target.getBody();
  const values = Node.isBlock(body) ? returnsOf(target).map((each) => each.getExpression()) : [body];
  return (
    (!Node.isBlock(body) || alwaysLeaves(body)) &&
    values.length > 0 &&
    values.every((value) => value && isEvidentResult(files, constantValue(value) ?? value, [...seen, target]))
  );
}

/** Other data has a `content` array too: a document, a chat message. */
function holdsBlocks(result: Node): boolean {
  return (
    Node.isObjectLiteralExpression(result) &&
    /\btype["']?: *["']/.test(valueOf(result, "content")!.getText()) &&
    !valueOf(result, "role")
  );
}

function isChained(node: Node, methods: RegExp): boolean {
  return (
    Node.isCallExpression(node) &&
    Node.isPropertyAccessExpression(node.getExpression()) &&
    methods.test(calleeName(node))
  );
}

function functionBehind(files: Files, callee: Node): Node | undefined {
  if (Node.isPropertyAccessExpression(callee) && Node.isThisExpression(callee.getExpression())) {
    const members = callee.getFirstAncestor(Node.isClassDeclaration)?.getMembers();
    return members?.find((member) => keyOf(member) === callee.getName());
  }
  const definition = Node.isIdentifier(callee) ? definitionOf(files, callee.getText(), callee) : callee;
  return Node.isVariableDeclaration(definition) ? definition.getInitializer() : definition;
}
