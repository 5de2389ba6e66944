import { type Block, Node } from "./morph.ts";
import { hasMember, imposedOn, isOpaque } from "./declared-types.ts";
import { isEvidentResult } from "./evident.ts";
import { lastStatements } from "./flow.ts";
import { usesOf } from "./names.ts";
import type { Rewrite } from "./rewrite.ts";
import type { FunctionNode } from "./syntax.ts";
import { release } from "./unused.ts";

/** Returns each result that a block builds last and then drops. Gives the statements that now leave the function. */
export function returnForgotten(rewrite: Rewrite, returner: FunctionNode, block: Block): Node[] {
  // The type of such a result need not be the one that an annotation asks for.
  if (!/^$|\bCallToolResult\b|\bany\b/.test(returner.getReturnTypeNode()?.getText() ?? "")) return [];
  if (imposedOn(rewrite.files, returner).some((type) => !isOpaque(type) && !hasMember(type, "content"))) return [];

  return lastStatements(block).flatMap((last) => {
    const value = droppedBy(last);
    if (!value || !isEvidentResult(rewrite.files, value)) return [];
    const type = Node.isVariableStatement(last) ? last.getDeclarations()[0]!.getTypeNode() : undefined;
    if (type) release(rewrite, type);
    rewrite.replaceSyntax(last, last.getStart(), value.getStart(), "return ");

    const next = last.getNextSibling();
    if (!Node.isBreakStatement(next)) return [last];
    if (next.getFullText().trim() === next.getText()) rewrite.splice(next, next.getPos(), next.getEnd(), "");
    return [last, next];
  });
}

/** The value that a statement computes and nothing reads. */
function droppedBy(statement: Node): Node | undefined {
  if (Node.isExpressionStatement(statement)) return statement.getExpression();
  const [only, ...others] = Node.isVariableStatement(statement) ? statement.getDeclarations() : [];
  const isUnread = Node.isIdentifier(only?.getNameNode()) && usesOf(only.getName(), only).length === 0;
  return isUnread && others.length === 0 ? only.getInitializer() : undefined;
}
