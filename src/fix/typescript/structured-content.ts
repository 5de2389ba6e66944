import { indentAt } from "../lines.ts";
import { Node, SyntaxKind } from "./morph.ts";
import type { Span } from "../../model/span.ts";
import { Declined } from "../speller.ts";
import { array, type Code, field, object } from "./code.ts";
import { expectedOf } from "./declared-types.ts";
import { objectLiteralAt, setField } from "./fields.ts";
import { fileOf, indentOf } from "./files.ts";
import { constantValue, declarationOf, freeName } from "./names.ts";
import { textBlock } from "./results.ts";
import { movedText, type Rewrite } from "./rewrite.ts";
import { allowFields, allowResultAt, keepsLiterals } from "./signatures.ts";
import { bare, contains, dressed, hasEffects } from "./syntax.ts";
import { tight } from "./terms.ts";
import { asJson } from "./text.ts";

const FIELD = "structuredContent";

/** The constants that the fixes of this pass add to each block. They are not in its tree, yet their names are taken. */
const introduced = new WeakMap<Node, Map<string, Node>>();

export function addStructuredContent(rewrite: Rewrite, repair: { result: Span; value: Span; await?: boolean }): void {
  const result = rewrite.files.expression(repair.result);
  const value = dressed(rewrite.files.expression(repair.value));
  const name = nameFor(rewrite, value, result);
  allowFields(rewrite, expectedOf(rewrite.files, bare(result)), [FIELD]);
  setField(rewrite, result, FIELD, asRecord(name, value), repair.await);
}

export function addTextContent(rewrite: Rewrite, repair: { result: Span; value: Span }): void {
  const result = objectLiteralAt(rewrite, repair.result);
  const json = asJson(result, tight(nameFor(rewrite, dressed(rewrite.files.expression(repair.value)), result)));
  allowResultAt(rewrite, result, []);
  rewrite.add(result, field("content", array(textBlock(json, keepsLiterals(rewrite, result)))), "first");
}

/** A name by which `result` can refer to `value` without computing it again. */
function nameFor(rewrite: Rewrite, value: Node, result: Node): string {
  const source = bare(value);
  if (!Node.isIdentifier(source)) return moveToConstant(rewrite, value, result);
  const name = source.getText();
  if (declarationOf(name, source) !== declarationOf(name, result)) {
    throw new Declined(`\`${name}\` is not in scope where the result is built`);
  }
  return name;
}

/** A value whose type is an interface or class is no `Record<string, unknown>` to the checker, but a copy of it is. */
function asRecord(name: string, value: Node): Code {
  const literal = constantValue(value) ?? value;
  const holder = literal.getParent();
  const isAnnotated = Node.isVariableDeclaration(holder) && holder.getTypeNode() !== undefined;
  const isPlain = !fileOf(value).typed || (Node.isObjectLiteralExpression(literal) && !isAnnotated);
  return isPlain ? name : object(`...${name}`);
}

/** Declares a constant for `value` just before the statement that holds it, and returns its name. */
function moveToConstant(rewrite: Rewrite, value: Node, result: Node): string {
  const holder = holderOf(value);
  const parent = holder.getParentOrThrow();
  const { text, style } = fileOf(holder);
  const isCase = Node.isCaseClause(parent) || Node.isDefaultClause(parent);
  // An arrow's expression, the body of a brace-less `if` and the only statement of a `case` get a block of their own.
  const needsBlock = isCase ? parent.getStatements().length === 1 : !Node.isBlock(parent) && !Node.isSourceFile(parent);
  if (!contains(needsBlock ? holder : parent, result)) {
    throw new Declined("the object is out of reach where the result is built");
  }

  const scope = needsBlock ? holder : isCase ? parent.getParentOrThrow() : parent;
  const names = introduced.get(scope) ?? new Map<string, Node>();
  const name = freeName(FIELD, (each) =>
    names.has(each) ? names.get(each) !== value : [result, value].some((from) => declarationOf(each, from)),
  );
  introduced.set(scope, names.set(name, value));

  const { newline, semicolon } = style;
  const declaration = (indent: string): string =>
    `const ${name} = ${movedText(value, indent)}${semicolon}${newline}${indent}`;
  const property = value.getParentOrThrow();
  const becomesShorthand = Node.isPropertyAssignment(property) && property.getName() === name;
  rewrite.replaceSyntax(
    value,
    becomesShorthand ? property.getNameNode().getEnd() : value.getStart(),
    value.getStart(),
    "",
  );
  rewrite.splice(value, value.getStart(), value.getEnd(), becomesShorthand ? "" : name);
  if (!needsBlock) {
    rewrite.splice(holder, holder.getStart(), holder.getStart(), declaration(indentOf(holder)));
    return name;
  }

  const outer = indentAt(text, holder.getPos());
  const inner = outer + style.indent;
  const isArrow = Node.isArrowFunction(parent);
  const body = isArrow && Node.isParenthesizedExpression(holder) ? holder.getExpression() : holder;
  if (isArrow) rewrite.noteReturned(body);
  rewrite.replaceSyntax(
    holder,
    holder.getPos(),
    body.getStart(),
    ` {${newline}${inner}${declaration(inner)}${isArrow ? "return " : ""}`,
  );
  const shift = { from: indentOf(body), to: inner };
  rewrite.reindent(body, { ...shift, start: body.getStart(), end: value.getStart() });
  rewrite.reindent(body, { ...shift, start: value.getEnd(), end: body.getEnd() });
  rewrite.replaceSyntax(holder, body.getEnd(), holder.getEnd(), `${isArrow ? semicolon : ""}${newline}${outer}}`);
  return name;
}

/** The statement or arrow body of which `value` is always evaluated, and before anything else that has an effect. */
function holderOf(value: Node): Node {
  for (let node = value; ;) {
    const parent = node.getParentOrThrow();
    if (Node.isArrowFunction(parent) && parent.getBody() === node) return node;
    if (Node.isReturnStatement(parent) || Node.isVariableStatement(parent) || Node.isExpressionStatement(parent))
      return parent;
    const earlier = parent.forEachChildAsArray().filter((each) => each.getEnd() <= node.getStart());
    const isOptional = Node.isCallExpression(parent) && parent.getExpression().getText().includes("?.");
    if (!PLAIN_STEPS.has(parent.getKind()) || isOptional || earlier.some(hasEffects)) {
      throw new Declined("the object cannot be moved to a constant without changing when it is computed");
    }
    node = parent;
  }
}

const PLAIN_STEPS = new Set([
  SyntaxKind.ArrayLiteralExpression,
  SyntaxKind.AsExpression,
  SyntaxKind.AwaitExpression,
  SyntaxKind.CallExpression,
  SyntaxKind.ObjectLiteralExpression,
  SyntaxKind.ParenthesizedExpression,
  SyntaxKind.PropertyAssignment,
  SyntaxKind.SatisfiesExpression,
  SyntaxKind.TemplateExpression,
  SyntaxKind.TemplateSpan,
  SyntaxKind.VariableDeclaration,
  SyntaxKind.VariableDeclarationList,
]);
