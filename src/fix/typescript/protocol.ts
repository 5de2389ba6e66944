import { type BindingElement, Node, SyntaxKind } from "./morph.ts";
import type { Span } from "../../model/span.ts";
import { Declined } from "../speller.ts";
import { field, object, oneLine } from "./code.ts";
import { argumentsOf, replaceLiteral, setField, setOption } from "./fields.ts";
import { fileOf, indentOf } from "./files.ts";
import { constantValue } from "./names.ts";
import { movedText, type Rewrite } from "./rewrite.ts";
import { bare, castType, dressed, isInvocation, keyOf, valueOf } from "./syntax.ts";
import { member, orElse } from "./terms.ts";

const PARAMS_KEYS = new Set(["name", "arguments", "_meta", "task", "inputResponses", "requestState"]);

export function declareCapability(rewrite: Rewrite, { construction }: { construction: Span }): void {
  const invocation = rewrite.files.find(construction, isInvocation, "a constructor call");
  const tools = field("tools", object());
  const [info, given] = argumentsOf(invocation);
  const misplaced = info && !given ? takeCapabilities(rewrite, info) : undefined;
  if (misplaced) return setOption(rewrite, invocation, 1, "capabilities", misplaced);
  if (!given || given.getText() === "undefined")
    return setOption(rewrite, invocation, 1, "capabilities", object(tools));

  const options = bare(constantValue(bare(given)) ?? given);
  if (!Node.isObjectLiteralExpression(options)) throw new Declined("the server's options are built elsewhere");
  const capabilities = valueOf(options, "capabilities");
  if (capabilities) return setField(rewrite, capabilities, "tools", object());
  if (options.getProperties().some(Node.isSpreadAssignment)) {
    throw new Declined("a spread in the server's options may hold other capabilities");
  }
  setField(rewrite, options, "capabilities", object(tools));
}

/** Takes capabilities out of the server's description, where the SDK ignores them, and returns their text. */
function takeCapabilities(rewrite: Rewrite, info: Node): string | undefined {
  const literal = bare(info);
  if (!Node.isObjectLiteralExpression(literal)) return undefined;
  const value = valueOf(literal, "capabilities");
  if (!Node.isObjectLiteralExpression(value) || !valueOf(value, "tools")) return undefined;
  const fields = literal.getProperties();
  const previous = fields[fields.findIndex((each) => each === value.getParent()) - 1];
  const { text, style } = fileOf(info);
  if (!previous || text.slice(previous.getEnd(), value.getStart()).includes("/")) return undefined;
  rewrite.splice(info, previous.getEnd(), value.getEnd(), "");
  return movedText(value, indentOf(info) + style.indent);
}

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
