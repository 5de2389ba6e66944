import { createRequire } from "node:module";
import type * as morph from "ts-morph";

// An `import` would first have Node scan the package's 14 MB for exports, which makes loading it half as slow again.
const loaded = createRequire(import.meta.url)("ts-morph") as typeof morph;

export type * from "ts-morph";
export const { Node, Project, SyntaxKind, VariableDeclarationKind, ts: compiler } = loaded;
export type Node = morph.Node;
