import { Node, SyntaxKind } from "ts-morph";
import type { Span } from "../../model/span.ts";
import { Declined } from "../speller.ts";
import { type Code, object } from "./code.ts";
import { expectedOf } from "./declared-types.ts";
import { setField } from "./fields.ts";
import { fileOf } from "./files.ts";
import { constantValue, declarationOf, freeName } from "./names.ts";
import { movedText, type Rewrite } from "./rewrite.ts";
import { allowFields } from "./signatures.ts";
import { indentAt } from "./style.ts";
import { bare, contains, dressed, hasEffects } from "./syntax.ts";

const FIELD = "structuredContent";

/** The constants that the fixes of this pass add to each block. They are not in its tree, yet their names are taken. */
const introduced = new WeakMap<Node, Map<string, Node>>();

export function addStructuredContent(rewrite: Rewrite, repair: { result: Span; value: Span; await?: boolean }): void {
  const result = rewrite.files.expression(repair.result);
  const value = dressed(rewrite.files.expression(repair.value));
  const source = bare(value);

  const name = Node.isIdentifier(source) ? source.getText() : moveToConstant(rewrite, value, result);
  if (Node.isIdentifier(source) && declarationOf(name, source) !== declarationOf(name, result)) {
    throw new Declined(`\`${name}\` is not in scope where the result is built`);
  }
  allowFields(rewrite, expectedOf(rewrite.files, bare(result)), [FIELD]);
  setField(rewrite, result, FIELD, asRecord(name, value), repair.await);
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
  rewrite.splice(value, value.getStart(), value.getEnd(), name);
  if (!needsBlock) {
    rewrite.splice(holder, holder.getStart(), holder.getStart(), declaration(indentAt(text, holder.getStart())));
    return name;
  }

  const outer = indentAt(text, holder.getPos());
  const inner = outer + style.indent;
  const isArrow = Node.isArrowFunction(parent);
  const body = isArrow && Node.isParenthesizedExpression(holder) ? holder.getExpression() : holder;
  rewrite.replaceSyntax(
    holder,
    holder.getPos(),
    body.getStart(),
    ` {${newline}${inner}${declaration(inner)}${isArrow ? "return " : ""}`,
  );
  rewrite.reindent(body, inner, value);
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
