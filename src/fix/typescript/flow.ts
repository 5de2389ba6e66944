import { Node, type SwitchStatement } from "./morph.ts";
import { descendants } from "./syntax.ts";

/** Whether every path through a statement ends in `return` or `throw`, or in one of the statements of `leaving`. */
export function alwaysLeaves(node: Node | undefined, leaving: readonly Node[] = []): boolean {
  const leaves = (part: Node | undefined): boolean => alwaysLeaves(part, leaving);
  if (!node) return false;
  if (Node.isBlock(node) || Node.isCaseClause(node) || Node.isDefaultClause(node))
    return leaves(node.getStatements().at(-1));
  if (Node.isIfStatement(node)) return leaves(node.getThenStatement()) && leaves(node.getElseStatement());
  if (Node.isTryStatement(node))
    return leaves(node.getTryBlock()) && leaves(node.getCatchClause()?.getBlock() ?? node.getTryBlock());
  if (Node.isSwitchStatement(node)) return node.getClauses().some(Node.isDefaultClause) && clausesLeave(node, leaving);
  return Node.isReturnStatement(node) || Node.isThrowStatement(node) || leaving.includes(node);
}

export function clausesLeave(node: SwitchStatement, leaving: readonly Node[]): boolean {
  const breaks = descendants(node, Node.isBreakStatement);
  return alwaysLeaves(node.getClauses().at(-1), leaving) && breaks.every((each) => leaving.includes(each));
}

/** The simple statements after which nothing of `node` is left to run but a `break` or a `finally`. */
export function lastStatements(node: Node | undefined): Node[] {
  if (Node.isBlock(node)) return lastStatements(node.getStatements().at(-1));
  if (Node.isIfStatement(node)) return [node.getThenStatement(), node.getElseStatement()].flatMap(lastStatements);
  if (Node.isTryStatement(node)) return [node.getTryBlock(), node.getCatchClause()?.getBlock()].flatMap(lastStatements);
  if (!Node.isSwitchStatement(node)) return node ? [node] : [];
  return node.getClauses().flatMap((clause) => {
    const [first] = clause.getStatements();
    const statements =
      Node.isBlock(first) && clause.getStatements().length === 1 ? first.getStatements() : clause.getStatements();
    const last = statements.at(-1);
    if (Node.isBreakStatement(last)) return last.getLabel() ? [] : lastStatements(statements.at(-2));
    return clause === node.getClauses().at(-1) ? lastStatements(last) : [];
  });
}
