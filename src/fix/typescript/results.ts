import { Node } from "ts-morph";
import type { FallbackResult, Wrap } from "../../model/repair.ts";
import type { Span } from "../../model/span.ts";
import { Declined } from "../speller.ts";
import { changeResolved } from "./awaiting.ts";
import { array, type Code, field, object, oneLine, quoted } from "./code.ts";
import { fileOf } from "./files.ts";
import type { Rewrite } from "./rewrite.ts";
import { allowResultAt, discriminant, keepsLiterals } from "./signatures.ts";
import { bare, castType, descendants, dressed, isNothing, stringValue, valueOf, wrapped } from "./syntax.ts";
import { asValue, call, loose, orElse, type Term, tight } from "./terms.ts";
import { asText, textHelper, withoutDisguise } from "./text.ts";
import { addHelper, release } from "./top-level.ts";

export function fallbackCode({ text, isError }: FallbackResult, typed: boolean): Code {
  return resultCode(array(textBlock(tight(quoted(text)), typed)), isError);
}

export function extraFields(isError: boolean | undefined): string[] {
  return isError ? ["isError"] : [];
}

function resultCode(content: Code, isError: boolean | undefined): Code {
  return object(field("content", content), ...extraFields(isError).map((name) => field(name, "true")));
}

function textBlock(text: Term, typed: boolean): Code {
  return object(
    field("type", discriminant("text", typed)),
    text.name === "text" ? text.code : field("text", asValue(text)),
  );
}

export function defaultResult(rewrite: Rewrite, repair: { at: Span; result: FallbackResult; await?: boolean }): void {
  const node = dressed(rewrite.files.expression(repair.at));
  allowResultAt(rewrite, node, extraFields(repair.result.isError));
  const fallback = fallbackCode(repair.result, keepsLiterals(rewrite, node));
  if (isNothing(node)) return rewrite.replace(node, fallback);
  changeResolved(rewrite, node, repair.await, (term) => orElse(term, fallback), withoutDisguise(node, undefined));
}

export function wrap(rewrite: Rewrite, repair: Wrap): void {
  const node = dressed(rewrite.files.expression(repair.at));
  const { from, to, isError } = repair;
  if (to === "result") allowResultAt(rewrite, rewrite.standingOf(node), extraFields(isError));
  const typed = keepsLiterals(rewrite, rewrite.standingOf(node));

  const addLayers = (term: Term): Term => {
    let code = from === "data" ? textBlock(asText(rewrite, node, term, repair), typed) : asValue(term);
    if (from !== "blocks" && to !== "block") code = array(code);
    if (to !== "result") return tight(code);
    return tight(from === "blocks" && term.name === "content" && !isError ? object(code) : resultCode(code, isError));
  };
  const unlessResult = (term: Term): Term => {
    if (from === "data" && !isError) return call(resultHelper(rewrite, node), term);
    if (!term.name) throw new Declined("the value is sometimes a valid result already");
    const layered = addLayers({ ...term, code: term.name }).code;
    return from === "blocks"
      ? loose("Array.isArray(", term.code, ") ? ", layered, ` : ${term.name}`)
      : loose(quoted("content"), " in Object(", term.code, `) ? ${term.name} : `, layered);
  };

  // Data needs no cast, and one to the type of a result would be wrong for a block.
  const inner = from === "data" && !repair.keepResults ? withoutDisguise(node, /./) : withoutDisguise(node, /Result/);
  for (let cast = node; cast !== inner; cast = wrapped(cast)!) {
    if (Node.isAsExpression(cast))
      for (const name of descendants(cast.getTypeNodeOrThrow(), Node.isIdentifier)) release(rewrite, name);
  }
  if (from !== "data" && !typed && castType(inner) === undefined) keepBlockTypes(rewrite, bare(inner));
  changeResolved(rewrite, node, repair.await, repair.keepResults ? unlessResult : addLayers, inner);
}

/** Blocks that were no part of a result could have any `type`; in a result it must not widen to `string`. */
function keepBlockTypes(rewrite: Rewrite, node: Node): void {
  if (Node.isArrayLiteralExpression(node)) for (const block of node.getElements()) keepBlockTypes(rewrite, block);
  const type = Node.isObjectLiteralExpression(node) ? valueOf(node, "type") : undefined;
  if (type && type === bare(type) && stringValue(type)) rewrite.change(type, (term) => loose(term.code, " as const"));
}

function resultHelper(rewrite: Rewrite, from: Node): string {
  const { typed, style } = fileOf(from);
  const statement = (...code: Code[]): string => style.indent + oneLine(code, style) + style.semicolon;
  const block = textBlock(call(textHelper(rewrite, from), tight("value")), !typed);
  // Text is the one kind of block that every declared type of a result allows.
  const type = object(field("content", ["{ type: ", quoted("text"), "; text: string }[]"]));
  return addHelper(rewrite, from, "toToolResult", (name) => [
    `function ${name}(${typed ? "value: unknown" : "value"}) {`,
    ...(typed
      ? [
          statement("const result = value as ", type, " | undefined"),
          statement("if (Array.isArray(result?.content)) return result"),
        ]
      : [statement("if (Array.isArray(value?.content)) return value")]),
    statement("return ", resultCode(array(block), false)),
    "}",
  ]);
}

export function unwrap(rewrite: Rewrite, { at, inner }: { at: Span; inner: Span }): void {
  const literal = bare(rewrite.files.expression(at));
  const value = dressed(rewrite.files.expression(inner));
  if (!Node.isObjectLiteralExpression(literal) || literal.getProperties().length !== 1) {
    throw new Declined("the object has other fields, which would be lost");
  }
  const parent = literal.getParent();
  const node = Node.isParenthesizedExpression(parent) ? parent : literal;
  allowResultAt(rewrite, node, []);
  if (!keepsLiterals(rewrite, node) && Node.isObjectLiteralExpression(value)) {
    const content = valueOf(value, "content");
    if (content) keepBlockTypes(rewrite, content);
  }
  rewrite.change(node, (term) => term, value);
}
