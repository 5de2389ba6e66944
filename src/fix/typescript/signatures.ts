import { Node, SyntaxKind } from "./morph.ts";
import { Declined } from "../speller.ts";
import { type Code, quoted } from "./code.ts";
import { type Declared, expectedOf, hasMember, imposedOn, isObjectType, isOpaque, resolve } from "./declared-types.ts";
import { fileOf } from "./files.ts";
import { listEdits } from "./lists.ts";
import { declarationOf, usesOf } from "./names.ts";
import type { Rewrite } from "./rewrite.ts";
import {
  calleeName,
  castType,
  dressed,
  type FunctionNode,
  functionOf,
  keyOf,
  returnerOf,
  returnsOf,
} from "./syntax.ts";
import { importName } from "./top-level.ts";
import { release } from "./unused.ts";

/** It is the argument of an SDK method, which gives a function its types and awaits what that returns. */
function isSdkCallback(node: Node): boolean {
  const parent = node.getParent();
  return (
    Node.isCallExpression(parent) &&
    Node.isPropertyAccessExpression(parent.getExpression()) &&
    /^(?:tool|registerTool|setRequestHandler)$/.test(calleeName(parent))
  );
}

/** Only an SDK or framework calls the function: it is handed over where it is written, or by a name with no other use. */
function isCalledOnlyBySdk(owner: FunctionNode): boolean {
  const holder =
    Node.isVariableDeclaration(owner.getParent()) || Node.isPropertyAssignment(owner.getParent())
      ? owner.getParent()
      : owner;
  const name = keyOf(holder);
  if (Node.isVariableDeclaration(holder) || Node.isFunctionDeclaration(holder)) {
    const statement = Node.isVariableDeclaration(holder) ? holder.getVariableStatement() : holder;
    const uses = name && !statement?.hasExportKeyword() ? usesOf(name, holder) : [];
    return uses.length > 0 && uses.every(isSdkCallback);
  }
  const registration = holder.getParent()?.getParent();
  return (
    isSdkCallback(owner) ||
    (name === "execute" && Node.isCallExpression(registration) && calleeName(registration) === "addTool")
  );
}

/** A string that tells the members of a union apart. Where no type is expected of it, it would widen to `string`. */
export function discriminant(text: string, typed: boolean): Code {
  return typed ? quoted(text) : [quoted(text), " as const"];
}

/** Whether a literal that is put at `node` keeps its literal type. */
export function keepsLiterals(rewrite: Rewrite, node: Node): boolean {
  if (!fileOf(node).typed) return true;
  let outer = dressed(node);
  for (let parent = outer.getParent(); parent && LITERAL_PARTS.has(parent.getKind()); parent = outer.getParent()) {
    outer = dressed(parent);
  }
  const returner = returnerOf(outer);
  if (returner) return returnsKeepLiterals(rewrite, returner);
  return castType(outer) !== undefined || expectedOf(rewrite.files, node).length > 0;
}

const LITERAL_PARTS = new Set([
  SyntaxKind.ArrayLiteralExpression,
  SyntaxKind.ObjectLiteralExpression,
  SyntaxKind.PropertyAssignment,
  SyntaxKind.ShorthandPropertyAssignment,
]);

const marksConstants = new WeakMap<FunctionNode, boolean>();

export function returnsKeepLiterals(rewrite: Rewrite, returner: FunctionNode): boolean {
  if (!fileOf(returner).typed) return true;
  if (!marksConstants.has(returner))
    marksConstants.set(returner, /type: ["']text["'] as const/.test(returner.getText()));
  if (marksConstants.get(returner)) return false;
  const own = returner.getReturnTypeNode();
  if (own && (allowsResult(resolve(rewrite.files, own)) || sdkTypesModule(returner))) return true;
  return isSdkCallback(returner) || imposedOn(rewrite.files, returner).length > 0;
}

function allowsResult(declared: Declared): boolean {
  return declared.length === 0 || declared.some((type) => isOpaque(type) || hasMember(type, "content"));
}

/** Makes sure that the types let a function return a result with these further fields. Its own annotation may change. */
export function allowReturnedResult(rewrite: Rewrite, returner: FunctionNode, fields: readonly string[]): void {
  const own = returner.getReturnTypeNode();
  const declared = resolve(rewrite.files, own);
  if (own && allowsResult(declared)) return allowFields(rewrite, declared, fields);

  const imposed = imposedOn(rewrite.files, returner);
  if (!allowsResult(imposed)) throw new Declined("the handler's declared type does not allow a tool result");
  if (!own) return allowFields(rewrite, imposed, fields);

  release(rewrite, own);
  const types = sdkTypesModule(returner);
  if (types && imposed.length === 0) {
    const name = importName(rewrite, returner, "CallToolResult", types, "type");
    rewrite.share(own, own.getStart(), own.getEnd(), own.getText().includes("Promise<") ? `Promise<${name}>` : name);
  } else {
    rewrite.share(own, own.getPos() - ":".length, own.getEnd(), "");
  }
}

/** Makes sure that the types let a function return a string. */
export function allowReturnedText(rewrite: Rewrite, returner: FunctionNode): void {
  const allowsText = (declared: Declared): boolean =>
    declared.length === 0 || declared.some((type) => isOpaque(type) || type.isKind(SyntaxKind.StringKeyword));
  const own = returner.getReturnTypeNode();
  if (own && allowsText(resolve(rewrite.files, own))) return;
  if (!allowsText(imposedOn(rewrite.files, returner)) || (own && !/^(?:Promise<void>|void)$/.test(own.getText()))) {
    throw new Declined("the handler's declared type does not allow a string");
  }
  if (own) rewrite.share(own, own.getStart(), own.getEnd(), own.getText().replace("void", "string"));
}

/** As `allowReturnedResult`, for a result that takes the place of an expression. */
export function allowResultAt(rewrite: Rewrite, node: Node, fields: readonly string[]): void {
  const returner = returnerOf(node);
  if (returner) return allowReturnedResult(rewrite, returner, fields);
  const declared = expectedOf(rewrite.files, node);
  if (!allowsResult(declared)) throw new Declined("the value's declared type does not allow a tool result");
  allowFields(rewrite, declared, fields);
}

const FIELD_TYPES: Readonly<Record<string, string>> = {
  isError: "boolean",
  structuredContent: "Record<string, unknown>",
};

/** Adds fields to the project's own type of a result or block, where an object literal could not have them otherwise. */
export function allowFields(rewrite: Rewrite, declared: Declared, fields: readonly string[]): void {
  if (declared.some(isOpaque)) return;
  const objects = declared.filter(isObjectType);
  const owner = objects.find((type) => hasMember(type, "content")) ?? objects[0];
  for (const name of fields) {
    if (!owner || objects.some((type) => hasMember(type, name))) continue;
    const last = [`${name}?: ${FIELD_TYPES[name] ?? "string"}`];
    for (const { start, end, text } of listEdits(owner, { first: [], last })) rewrite.share(owner, start, end, text);
  }
}

/** Where to import the result type that a function's annotation can be changed to. */
function sdkTypesModule(returner: FunctionNode): string | undefined {
  // With other returns, which may not all be fixed, only the inferred type is sure to be right.
  if (returnsOf(returner).filter((each) => each.getExpression()).length > 1) return undefined;
  for (const statement of fileOf(returner).root.getImportDeclarations()) {
    const module = statement.getModuleSpecifierValue();
    if (module.startsWith("@modelcontextprotocol/sdk/")) return "@modelcontextprotocol/sdk/types.js";
    if (/^@modelcontextprotocol\/server(?:\/|$)/.test(module)) return "@modelcontextprotocol/server";
  }
  return undefined;
}

/** Makes sure that `await` may be written at `node`. A function becomes async only if its callers take a promise. */
export function allowAwait(rewrite: Rewrite, node: Node): void {
  const owner = functionOf(node);
  if (owner?.isAsync()) return;
  const isGenerator = Node.isGeneratorable(owner) && owner.isGenerator();
  if (!owner || isGenerator || !(isCalledOnlyBySdk(owner) || returnerOf(node) === owner)) {
    throw new Declined("the value has to be awaited, and the function around it is not async");
  }

  const type = owner.getReturnTypeNode();
  if (type && !(Node.isTypeReference(type) && type.getTypeName().getText() === "Promise")) {
    if (Node.isTypePredicate(type) || type.getText().includes("Promise") || declarationOf("Promise", type)) {
      throw new Declined("the value has to be awaited, and the function's return type does not suit an async one");
    }
    rewrite.share(type, type.getStart(), type.getEnd(), `Promise<${type.getText()}>`);
  }
  const modifier = owner.getModifiers().at(-1);
  if (modifier) rewrite.share(owner, modifier.getEnd(), modifier.getEnd(), " async");
  else rewrite.share(owner, owner.getStart(), owner.getStart(), "async ");
}
