import { Node, SyntaxKind } from "./morph.ts";
import { Declined } from "../speller.ts";
import { writtenKind } from "./evident.ts";
import { declarationOf, usesOf } from "./names.ts";
import { calleeName, dressed, functionOf, isInvocation, returnerOf } from "./syntax.ts";

const PARTS = new Set([
  SyntaxKind.ArrayLiteralExpression,
  SyntaxKind.ConditionalExpression,
  SyntaxKind.ObjectLiteralExpression,
  SyntaxKind.PropertyAssignment,
  SyntaxKind.ShorthandPropertyAssignment,
  SyntaxKind.SpreadAssignment,
  SyntaxKind.SpreadElement,
]);

/** Declines to rewrite a value that is kept in a variable which serves other ends than a tool's result. */
export function requireUnshared(value: Node): void {
  let outer = dressed(value);
  for (; writtenKind(outer) !== "result"; outer = dressed(outer.getParentOrThrow())) {
    const parent = outer.getParentOrThrow();
    const collects = isInvocation(parent) && /^(?:Map|Set|freeze)$/.test(calleeName(parent));
    if (PARTS.has(parent.getKind()) || collects) continue;
    const keeper = keeperOf(parent);
    if (keeper && !servesResultsOnly(keeper))
      throw new Declined(`the value is kept in \`${keeper.getText()}\`, which other code may use`);
    return;
  }
}

/** The variable or field in which a declaration or call stores a value. */
function keeperOf(storing: Node): Node | undefined {
  if (Node.isVariableDeclaration(storing) || Node.isPropertyDeclaration(storing)) return storing.getNameNode();
  const callee = Node.isCallExpression(storing) ? storing.getExpression() : undefined;
  if (!Node.isPropertyAccessExpression(callee) || !/^(?:push|unshift|set|add)$/.test(callee.getName()))
    return undefined;
  // A list named `content` is there for a result.
  return /content$/i.test(callee.getExpression().getText()) ? undefined : callee.getExpression();
}

function servesResultsOnly(keeper: Node): boolean {
  const name = keeper.getText();
  const isVariable = Node.isIdentifier(keeper) && !Node.isPropertyDeclaration(keeper.getParent());
  const declaration = isVariable ? declarationOf(name, keeper) : undefined;
  if (!declaration) return Node.isObjectBindingPattern(keeper) || Node.isArrayBindingPattern(keeper);
  const uses = usesOf(name, declaration);
  const isExported = Node.isVariableDeclaration(declaration) && declaration.getVariableStatement()?.hasExportKeyword();
  const isLocal = (use: Node): boolean => functionOf(use) !== undefined && functionOf(use) === functionOf(declaration);
  // A local that is only given to one call, such as the helper that makes the result, has no second reader.
  const readers = uses.filter((use) => !isHandedOn(use) && !isHarmless(use));
  const [reader, ...others] = readers;
  const isOnlyPassed =
    others.length === 0 && !uses.some(isHandedOn) && isInvocation(reader && dressed(reader).getParent());
  return !isExported && (!reader || (isOnlyPassed && isLocal(reader)));
}

/** It is filled, counted, tested or logged. */
function isHarmless(use: Node): boolean {
  const parent = dressed(use).getParentOrThrow();
  if (Node.isPropertyAccessExpression(parent))
    return /^(?:push|unshift|set|add|length|size|isError)$/.test(parent.getName());
  if (Node.isBinaryExpression(parent)) return parent.getLeft() === use;
  const isLogged =
    Node.isCallExpression(parent) && /^(?:this\.)?(?:console|log)/i.test(parent.getExpression().getText());
  return isLogged || Node.isIfStatement(parent) || Node.isPrefixUnaryExpression(parent);
}

/** It is returned, or put in `content`. */
function isHandedOn(use: Node): boolean {
  const outer = dressed(use);
  const parent = outer.getParentOrThrow();
  if (Node.isPropertyAssignment(parent) || Node.isShorthandPropertyAssignment(parent))
    return parent.getName() === "content";
  return returnerOf(outer) !== undefined || (PARTS.has(parent.getKind()) && isHandedOn(parent));
}
