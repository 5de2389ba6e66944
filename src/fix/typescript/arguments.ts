import { type BindingElement, type CallExpression, Node, SyntaxKind } from "./morph.ts";
import type { Span } from "../../model/span.ts";
import { Declined } from "../speller.ts";
import { object, oneLine } from "./code.ts";
import { replaceLiteral } from "./fields.ts";
import { fileOf } from "./files.ts";
import { usesOf } from "./names.ts";
import type { Rewrite } from "./rewrite.ts";
import { bare, castType, descendants, dressed, keyOf } from "./syntax.ts";
import { asOperand, loose, member, orElse, tight } from "./terms.ts";

const PARAMS_KEYS = new Set(["name", "arguments", "_meta", "task", "inputResponses", "requestState"]);
const PARSED = "the value is parsed as JSON text, but `arguments` is an object";

export function readArguments(rewrite: Rewrite, { at, isArgument }: { at: Span; isArgument: boolean }): void {
  const read = rewrite.files.find(
    at,
    (node) =>
      Node.isBindingElement(node) || Node.isPropertyAccessExpression(node) || Node.isElementAccessExpression(node),
    "a read of a field",
  );
  if (Node.isBindingElement(read)) return destructureArguments(rewrite, read, isArgument);

  const user = dressed(read).getParent();
  if (
    Node.isBinaryExpression(user) &&
    user.getLeft() === dressed(read) &&
    /^(?:[-+*/|&?]*)=$/.test(user.getOperatorToken().getText())
  ) {
    throw new Declined("the field is assigned to");
  }
  const params = read.getExpression();
  if (hasOwnType(params)) {
    if (!isArgument) throw new Declined("the parameters are cast to a type without `arguments`");
    return rewrite.change(bare(params), (term) => orElse(member(term, ".arguments"), object()));
  }
  if (isArgument) {
    const isDotted = Node.isPropertyAccessExpression(read);
    const key = isDotted ? read.getNameNode().getStart() : (read.getQuestionDotTokenNode() ?? params).getEnd();
    return rewrite.splice(read, key, key, isDotted || read.hasQuestionDotToken() ? "arguments?." : ".arguments?.");
  }

  const parsing = parsingAround(read);
  if (parsing) {
    const all = orElse(tight(params.getText(), ".arguments"), object());
    // `JSON.parse` gave `any`, which the code after it may rely on.
    const needsCast = fileOf(read).typed && castType(parsing.getParent()) === undefined;
    return rewrite.change(parsing, () => (needsCast ? loose(asOperand(all), " as any") : all));
  }
  if (Node.isVariableDeclaration(user)) requireUnparsed(user.getName(), user);

  if (Node.isPropertyAccessExpression(read)) rewrite.replace(read.getNameNode(), "arguments");
  else replaceLiteral(rewrite, bare(read.getArgumentExpressionOrThrow()), "arguments");
  if (Node.isPropertyAccessExpression(user) && user.getExpression() === read && !user.hasQuestionDotToken()) {
    const dot = user.getNameNode().getPos() - 1;
    return rewrite.splice(user, dot, dot, "?");
  }
  const isTakenApart = Node.isVariableDeclaration(user)
    ? Node.isObjectBindingPattern(user.getNameNode())
    : Node.isPropertyAccessExpression(user) && !user.hasQuestionDotToken();
  if (isTakenApart) rewrite.change(read, (term) => orElse(term, object()));
}

function isParse(node: Node): node is CallExpression {
  return Node.isCallExpression(node) && node.getExpression().getText() === "JSON.parse";
}

/** The `JSON.parse` call that is given the value, or the value with a fallback. */
function parseOf(value: Node): Node | undefined {
  const parent = dressed(value).getParentOrThrow();
  if (Node.isBinaryExpression(parent) && /^(?:\|\||\?\?)$/.test(parent.getOperatorToken().getText()))
    return parseOf(parent);
  return isParse(parent) ? parent : undefined;
}

/** The expression that takes a read for JSON text and gives its value: the call, or a conditional that guards it. */
function parsingAround(read: Node): Node | undefined {
  const text = read.getText();
  const choice = read.getFirstAncestor(Node.isConditionalExpression);
  if (!choice?.getCondition().getText().includes(text)) return parseOf(read);
  if (!descendants(choice, isParse).some((parse) => parse.getText().includes(text))) return undefined;
  const isPlain = (branch: Node): boolean =>
    isParse(branch) || /^(?:\s*(?:\|\||\?\?))?\s*(?:\{\})?$/.test(branch.getText().replace(text, ""));
  if (![choice.getWhenTrue(), choice.getWhenFalse()].map(bare).every(isPlain)) throw new Declined(PARSED);
  return choice;
}

/** Declines where a variable for the arguments is parsed with no test that it is a string. */
function requireUnparsed(name: string, declaration: Node): void {
  const uses = usesOf(name, declaration);
  const isTested = uses.some((use) => Node.isTypeOfExpression(use.getParent()));
  if (!isTested && uses.some(parseOf)) throw new Declined(PARSED);
}

function destructureArguments(rewrite: Rewrite, element: BindingElement, isArgument: boolean): void {
  const pattern = element.getParent().asKindOrThrow(SyntaxKind.ObjectBindingPattern);
  const elements = pattern.getElements();
  if (elements.some((each) => each.getDotDotDotToken())) throw new Declined("a rest element would get other fields");
  const owner = pattern.getParent();
  const source = Node.isVariableDeclaration(owner) ? owner.getInitializer() : undefined;
  // All stray keys move together, so that their fixes come to the same edit.
  const strays = elements.filter((each) => !PARAMS_KEYS.has(keyOf(each) ?? ""));

  if (isArgument && source && strays.length === elements.length) {
    return rewrite.change(bare(source), (term) => orElse(member(term, ".arguments"), object()));
  }
  const declaredType = Node.isTyped(owner) ? owner.getTypeNode()?.getText() : undefined;
  if ((source && hasOwnType(source)) || (declaredType && declaredType !== "any")) {
    throw new Declined("the parameters are declared with a type of the project's own");
  }
  if (!isArgument) {
    requireUnparsed(element.getName(), element);
    const key = element.getPropertyNameNode();
    const start = element.getStart();
    rewrite.splice(element, start, key?.getEnd() ?? start, key ? "arguments" : "arguments: ");
    const needsDefault = !element.getInitializer() && Node.isObjectBindingPattern(element.getNameNode());
    if (needsDefault) rewrite.splice(element, element.getEnd(), element.getEnd(), " = {}");
    return;
  }

  const [first, ...others] = strays;
  const moved = oneLine(
    ["arguments: ", object(...strays.map((each) => each.getText())), " = {}"],
    fileOf(pattern).style,
  );
  rewrite.splice(pattern, first!.getStart(), first!.getEnd(), moved);
  for (const other of others)
    rewrite.replaceSyntax(other, elements[elements.indexOf(other) - 1]!.getEnd(), other.getEnd(), "");
}

/** The parameters are cast to a type that lists the stray key, and so would not know `arguments`. */
function hasOwnType(params: Node): boolean {
  const type = castType(Node.isParenthesizedExpression(params) ? params.getExpression() : params);
  return type !== undefined && !/\bany\b/.test(type);
}
