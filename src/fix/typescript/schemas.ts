import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Node } from "./morph.ts";
import type { ObjectRoot } from "../../model/repair.ts";
import type { Span } from "../../model/span.ts";
import { Declined } from "../speller.ts";
import { type Code, field, object, quoted } from "./code.ts";
import { argumentsOf, setConstantField } from "./fields.ts";
import { fileOf } from "./files.ts";
import { declarationOf, declarationsIn, definitionOf, moduleOf } from "./names.ts";
import type { Rewrite } from "./rewrite.ts";
import { discriminant, keepsLiterals } from "./signatures.ts";
import { bare, calleeName, keyOf, stringValue, valueOf } from "./syntax.ts";
import { asOperand, call, loose, member, type Term, tight } from "./terms.ts";
import { importName } from "./top-level.ts";
import { release } from "./unused.ts";

const CONVERTER = "zod-to-json-schema";

/** Methods that every zod schema has, so that they may follow a schema of another kind too. */
const COMMON_METHOD =
  /^(?:optional|nullable|nullish|describe|meta|default|catch|refine|superRefine|transform|pipe|array|or)$/;

export function objectRoot(rewrite: Rewrite, { at, by, zodMajor, side }: ObjectRoot): void {
  const node = bare(rewrite.files.expression(at));
  if (by === "label") {
    if (!isFieldList(node)) return setConstantField(rewrite, { object: at, name: "type", value: "object" });
    const type = field("type", discriminant("object", keepsLiterals(rewrite, node)));
    return rewrite.change(node, (term) => tight(object(type, field("properties", term.code))));
  }
  const zod = (): string => zodName(rewrite, node);
  const toJsonSchema = (schema: Term): Term =>
    call(`${zod()}.toJSONSchema`, schema, ...(side === "input" ? [object(field("io", quoted("input")))] : []));
  const convert = (schema: Term): Term =>
    zodMajor === 4 ? toJsonSchema(schema) : call(converterName(rewrite, node), schema);
  // A recursive schema is mostly declared as `z.ZodType<T>`, which hides the methods of its class.
  const isHidden = fileOf(node).typed && hasGeneralType(rewrite, node);
  const cast = (term: Term, type: string): Term => (isHidden ? loose(asOperand(term), ` as ${type}`) : term);
  const asObject = (term: Term): Term =>
    isHidden
      ? cast(term, `typeof ${node.getText()} & ${zod()}.${zodMajor === 4 ? "ZodObject" : "AnyZodObject"}`)
      : term;

  switch (by) {
    case "unwrap-lazy": {
      const getter = Node.isCallExpression(node) && calleeName(node) === "lazy" ? node.getArguments()[0] : undefined;
      const target = Node.isArrowFunction(getter) ? getter.getBody() : undefined;
      if (Node.isIdentifier(target) && isInitialised(target, node)) return rewrite.change(node, (term) => term, target);
      const asLazy = (term: Term): Term => (isHidden ? cast(term, `${zod()}.ZodLazy<typeof ${node.getText()}>`) : term);
      return rewrite.change(node, (term) => member(asLazy(term), zodMajor === 4 ? ".unwrap()" : ".schema"));
    }
    case "drop-id":
      return rewrite.change(node, (term) =>
        cast(member(asObject(term), ".extend({})"), `unknown as typeof ${node.getText()}`),
      );
    case "shape":
      return rewrite.change(node, (term) => member(asObject(term), ".shape"));
    case "convert":
      return rewrite.change(node, convert);
    case "convert-shape":
      return rewrite.change(node, (term) => convert(call(`${zod()}.object`, term)));
    case "native-converter": {
      const [schema, ...options] = Node.isCallExpression(node) ? argumentsOf(node) : [];
      if (!schema || !Node.isCallExpression(node)) throw new Declined("the converter's call is not written out");
      if (options.some((option) => stringValue(option) === undefined && !Node.isObjectLiteralExpression(option))) {
        throw new Declined("the converter's options are built elsewhere");
      }
      release(rewrite, node.getExpression());
      return rewrite.change(node, toJsonSchema, schema);
    }
    case "subclass":
      throw new Declined("this change is for Python");
  }
}

/** It lists the schemas of its fields, without the `properties` that has to hold them. */
function isFieldList(node: Node): boolean {
  const fields = Node.isObjectLiteralExpression(node) ? node.getProperties() : [];
  const isField = (each: Node): boolean => {
    const value = Node.isPropertyAssignment(each) ? each.getInitializer() : undefined;
    const isTyped = Node.isObjectLiteralExpression(value) && stringValue(valueOf(value, "type")) !== undefined;
    return isTyped && !/^(?:additionalProperties|propertyNames|not)$/.test(keyOf(each) ?? "");
  };
  return fields.length > 0 && fields.every(isField);
}

/** SDK 1 brings the converter along, but pnpm lets a project import only what it lists itself. */
function converterName(rewrite: Rewrite, from: Node): string {
  const { resolve } = createRequire(fileOf(from).path);
  const isInstalled = (name: string): boolean => resolve.paths(name)!.some((folder) => existsSync(join(folder, name)));
  if (isInstalled("zod") && !isInstalled(CONVERTER)) throw new Declined(`${CONVERTER} has to be installed first`);
  return importName(rewrite, from, "zodToJsonSchema", CONVERTER);
}

function hasGeneralType(rewrite: Rewrite, node: Node): boolean {
  const definition = Node.isIdentifier(node) ? definitionOf(rewrite.files, node.getText(), node) : undefined;
  const type = Node.isTyped(definition) ? definition.getTypeNode()?.getText() : undefined;
  return type !== undefined && !/^any$|ZodLazy|ZodObject/.test(type);
}

/** Whether a name can be read at `node` at once, and not only from a callback that runs later. */
function isInitialised(name: Node, node: Node): boolean {
  return (declarationOf(name.getText(), node)?.getEnd() ?? Infinity) < node.getStart();
}

/** The file's name for zod. If it has none, zod is imported as the file that defines the schema does. */
function zodName(rewrite: Rewrite, schema: Node): string {
  const zodIn = (node: Node): [string, Node] | undefined =>
    [...declarationsIn(node.getSourceFile())].find(
      ([name, declaration]) => /^z(?:od)?\d?$/.test(name) && moduleOf(declaration) !== undefined,
    );
  const own = zodIn(schema);
  if (own && !/^import type|\btype z\b/.test(own[1].getAncestors().at(-2)!.getText())) return own[0];
  const subject = Node.isCallExpression(schema) ? (schema.getArguments()[0] ?? schema) : schema;
  const definition = definitionOf(rewrite.files, subject.getText(), subject);
  const module = moduleOf((own ?? (definition && zodIn(definition)))?.[1]);
  return importName(rewrite, schema, "z", module?.startsWith("zod") ? module : "zod");
}

export function schemaAsString(
  rewrite: Rewrite,
  { at, type, side }: { at: Span; type: "date" | "bigint"; side: "input" | "output" },
): void {
  const node = rewrite.files.find(at, Node.isCallExpression, "a call");
  const zod = /^([\w$.]+?)(?:\.coerce)?\.(?:date|bigint)$/.exec(node.getExpression().getText())?.[1];
  if (!zod) throw new Declined("the schema is not built by a plain call on zod");
  for (let link = node.getParent(); Node.isPropertyAccessExpression(link); link = link.getParent()?.getParent()) {
    if (!COMMON_METHOD.test(link.getName())) throw new Declined(`\`.${link.getName()}()\` does not apply to a string`);
  }

  const dateTime = `${zod}.iso.datetime`;
  let code: Code;
  if (side === "input" && type === "date") {
    code = [`${dateTime}(`, object(field("offset", "true")), ").transform((text) => new Date(text))"];
  } else if (side === "input") {
    code = `${zod}.string().regex(/^-?\\d+$/).transform((digits) => BigInt(digits))`;
  } else if (type === "date") {
    code = `${zod}.preprocess((value) => (value instanceof Date ? value.toISOString() : value), ${dateTime}())`;
  } else {
    throw new Declined("a bigint cannot be sent as JSON, so the handler has to return a string");
  }
  rewrite.change(node, () => tight(code));
}
