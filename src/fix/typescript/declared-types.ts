import { type InterfaceDeclaration, Node, SyntaxKind, type TypeLiteralNode } from "./morph.ts";
import type { Files } from "./files.ts";
import { declarationOf, definitionOf } from "./names.ts";
import { castType, type FunctionNode, functionOf, isFunction, keyOf } from "./syntax.ts";

/**
 * A type as far as its annotations tell, with no checker: the members of its union, each with aliases and promises
 * taken off. A member that cannot be looked into, such as a package's type, stays as the node that names it.
 */
export type Declared = readonly Node[];

export type ObjectType = TypeLiteralNode | InterfaceDeclaration;

export function isObjectType(node: Node): node is ObjectType {
  return Node.isTypeLiteral(node) || Node.isInterfaceDeclaration(node);
}

/** What the annotations around an expression expect of it; empty when there are none. */
export function expectedOf(files: Files, node: Node): Declared {
  const parent = node.getParent();
  if (Node.isVariableDeclaration(parent) || Node.isPropertyDeclaration(parent) || Node.isSatisfiesExpression(parent)) {
    return resolve(files, parent.getTypeNode());
  }
  if (Node.isAsExpression(parent) || Node.isTypeAssertion(parent)) {
    return castType(parent) === "const" ? expectedOf(files, parent) : resolve(files, parent.getTypeNode());
  }
  if (Node.isReturnStatement(parent) || Node.isArrowFunction(parent)) {
    const returner = Node.isArrowFunction(parent) ? parent : functionOf(parent);
    return returner ? returnedBy(files, returner) : [];
  }
  if (Node.isPropertyAssignment(parent) || Node.isShorthandPropertyAssignment(parent)) return expectedOf(files, parent);
  if (Node.isObjectLiteralExpression(parent)) {
    return expectedOf(files, parent).flatMap((type) => memberType(files, type, keyOf(node)));
  }
  if (Node.isArrayLiteralExpression(parent))
    return expectedOf(files, parent).flatMap((type) => elementType(files, type));
  const passesOn =
    Node.isParenthesizedExpression(parent) || Node.isConditionalExpression(parent) || Node.isAwaitExpression(parent);
  return passesOn ? expectedOf(files, parent) : [];
}

/** What a function has to return, by its own annotation or else by the type of the place where it stands. */
export function returnedBy(files: Files, returner: FunctionNode): Declared {
  const own = returner.getReturnTypeNode();
  return own ? resolve(files, own) : imposedOn(files, returner);
}

/** The return type that a function gets from the variable, table or class in which it stands. */
export function imposedOn(files: Files, returner: FunctionNode): Declared {
  const parent = returner.getParent();
  const signatures = Node.isClassDeclaration(parent)
    ? [parent.getExtends() ?? [], parent.getImplements()]
        .flat()
        .flatMap((base) => definitionOf(files, base.getExpression().getText(), base) ?? [])
        .flatMap((base) => base.forEachChildAsArray().filter((each) => keyOf(each) === keyOf(returner)))
    : expectedOf(files, returner);
  return signatures.flatMap((type) => {
    if (Node.isFunctionTypeNode(type) || Node.isMethodSignature(type) || isFunction(type)) {
      return resolve(files, type.getReturnTypeNode());
    }
    return isOpaque(type) ? [type] : [];
  });
}

/** Nothing is known of what the type allows. */
export function isOpaque(type: Node): boolean {
  if (Node.isInterfaceDeclaration(type) && type.getExtends().length > 0) return true;
  if (isObjectType(type)) return type.getIndexSignatures().length > 0;
  return !CLOSED_KINDS.has(type.getKind()) && !Node.isArrayTypeNode(type) && !Node.isClassDeclaration(type);
}

const CLOSED_KINDS = new Set([
  SyntaxKind.BigIntKeyword,
  SyntaxKind.BooleanKeyword,
  SyntaxKind.FunctionType,
  SyntaxKind.LiteralType,
  SyntaxKind.NeverKeyword,
  SyntaxKind.NumberKeyword,
  SyntaxKind.StringKeyword,
  SyntaxKind.UndefinedKeyword,
  SyntaxKind.VoidKeyword,
]);

export function hasMember(type: Node, name: string): type is ObjectType {
  return isObjectType(type) && type.getMembers().some((member) => keyOf(member) === name);
}

/** Every member of the type has this field, and may not leave it out. */
export function requiresField(declared: Declared, name: string): boolean {
  const isRequired = (type: ObjectType): boolean => type.getProperty(name)?.hasQuestionToken() === false;
  const objects = declared.filter(isObjectType);
  return objects.length > 0 && objects.every(isRequired);
}

export function memberType(files: Files, type: Node, name: string | undefined): Declared {
  if (Node.isTypeReference(type) && type.getTypeName().getText() === "Record") {
    return resolve(files, type.getTypeArguments()[1]);
  }
  if (isObjectType(type)) {
    const member = type.getMembers().find((each) => keyOf(each) === name);
    if (member) return Node.isPropertySignature(member) ? resolve(files, member.getTypeNode()) : [member];
    const [index] = type.getIndexSignatures();
    if (index) return resolve(files, index.getReturnTypeNode());
  }
  return isOpaque(type) ? [type] : [];
}

function elementType(files: Files, type: Node): Declared {
  if (Node.isArrayTypeNode(type)) return resolve(files, type.getElementTypeNode());
  if (Node.isTypeReference(type) && /^(?:Readonly)?Array$/.test(type.getTypeName().getText())) {
    return resolve(files, type.getTypeArguments()[0]);
  }
  return isOpaque(type) ? [type] : [];
}

export function resolve(files: Files, type: Node | undefined, seen = new Set<Node>()): Declared {
  if (!type || seen.has(type)) return [];
  seen.add(type);
  if (Node.isUnionTypeNode(type)) return type.getTypeNodes().flatMap((each) => resolve(files, each, seen));
  if (Node.isParenthesizedTypeNode(type)) return resolve(files, type.getTypeNode(), seen);
  if (!Node.isTypeReference(type)) return [type];

  const name = type.getTypeName().getText();
  if (/^(?:Promise|PromiseLike|Readonly)$/.test(name) && !declarationOf(name, type)) {
    return resolve(files, type.getTypeArguments()[0], seen);
  }
  const definition = definitionOf(files, name, type);
  if (Node.isTypeAliasDeclaration(definition)) return resolve(files, definition.getTypeNode(), seen);
  return Node.isInterfaceDeclaration(definition) || Node.isClassDeclaration(definition) ? [definition] : [type];
}
