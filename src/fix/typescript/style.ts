import { indentAt, lineEnd, newlineOf } from "../lines.ts";
import { compiler, type ts } from "./morph.ts";

/** How a file is written, so that inserted code can look the same. */
export interface Style {
  readonly newline: string;
  /** One level of indentation. */
  readonly indent: string;
  readonly quote: string;
  readonly semicolon: ";" | "";
  readonly trailingComma: boolean;
  /** What stands inside the braces of an object that fits on one line. */
  readonly bracePadding: " " | "";
  readonly width: number;
  /** Calls of `JSON.stringify` mostly ask for indented output. */
  readonly prettyJson: boolean;
}

const WIDTHS = [80, 100];
const WIDEST = 120;
/** Even formatted files have some lines that are too long, because strings and comments are not broken. */
const LONG_LINE_SHARE = 0.03;

export function styleOf(root: ts.SourceFile): Style {
  const { text } = root;
  const votes = new Map<keyof Style, Map<unknown, number>>();
  const vote = <Trait extends keyof Style>(trait: Trait, choice: Style[Trait]): void => {
    const counts = votes.get(trait) ?? new Map<unknown, number>();
    votes.set(trait, counts.set(choice, (counts.get(choice) ?? 0) + 1));
  };
  const winner = <Trait extends keyof Style>(trait: Trait, fallback: Style[Trait]): Style[Trait] =>
    ([...(votes.get(trait) ?? [])].toSorted((a, b) => b[1] - a[1])[0]?.[0] as Style[Trait] | undefined) ?? fallback;

  const voteOnList = (node: ts.Node, items: ts.NodeArray<ts.Node>): void => {
    const [first] = items;
    if (!first) return;
    const lead = text.slice(first.pos, first.getStart(root));
    if (!lead.includes("\n")) {
      if (!compiler.isBlock(node) && !compiler.isArrayLiteralExpression(node)) vote("bracePadding", lead ? " " : "");
      return;
    }
    if (!compiler.isBlock(node)) vote("trailingComma", items.hasTrailingComma);
    const outer = indentAt(text, node.end - 1);
    const inner = indentAt(text, first.getStart(root));
    if (inner.length > outer.length) vote("indent", inner.slice(outer.length));
  };

  const visit = (node: ts.Node): void => {
    if (compiler.isStringLiteral(node) && !compiler.isJsxAttribute(node.parent)) vote("quote", text[node.end - 1]!);
    else if (compiler.isBlock(node)) voteOnList(node, node.statements);
    else if (compiler.isObjectLiteralExpression(node)) voteOnList(node, node.properties);
    else if (compiler.isArrayLiteralExpression(node) || compiler.isNamedImports(node)) voteOnList(node, node.elements);
    else if (takesSemicolon(node)) vote("semicolon", text[node.end - 1] === ";" ? ";" : "");
    else if (compiler.isCallExpression(node) && text.endsWith("JSON.stringify", node.expression.end)) {
      vote("prettyJson", node.arguments.length === 3);
    }
    compiler.forEachChild(node, visit);
  };
  visit(root);

  const lines = text.split("\n");
  const isKept = (width: number): boolean =>
    lines.filter((line) => line.trimEnd().length > width).length <= lines.length * LONG_LINE_SHARE;
  return {
    newline: newlineOf(text),
    indent: winner("indent", "  "),
    quote: winner("quote", '"'),
    semicolon: winner("semicolon", ";"),
    trailingComma: winner("trailingComma", true),
    bracePadding: winner("bracePadding", " "),
    width: WIDTHS.find(isKept) ?? WIDEST,
    prettyJson: winner("prettyJson", false),
  };
}

function takesSemicolon(node: ts.Node): boolean {
  return (
    compiler.isExpressionStatement(node) ||
    compiler.isVariableStatement(node) ||
    compiler.isReturnStatement(node) ||
    compiler.isImportDeclaration(node)
  );
}

/** Steps over comments that end the line. Undefined when more code follows on it. */
export function afterLineComments(text: string, offset: number): number | undefined {
  const end = lineEnd(text, offset);
  return /^(?:\s|\/\*(?:[^*]|\*(?!\/))*\*\/)*(?:\/\/.*)?$/.test(text.slice(offset, end)) ? end : undefined;
}

/** Whether code at the start of a line would be read as more of the line above, if that has no semicolon. */
export function continuesLine(code: string): boolean {
  return /^(?:\s|\/\/.*[\r\n]|\/\*(?:[^*]|\*(?!\/))*\*\/)*(?:[([`]|\+(?!\+)|-(?!-)|\/(?![/*]))/.test(code);
}
