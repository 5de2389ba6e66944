import { createRequire } from "node:module";
import { dirname, extname, join } from "node:path";
import { NodeFlags } from "typescript/ast";
import { API } from "typescript/sync";
import { Tree } from "./syntax/tree.ts";

/** The native compiler, which runs as a child process until it is closed. */
export class Compiler {
  static #shared: Compiler | undefined;
  static #sharing = false;

  /** From now on one compiler serves every analysis, and ends with this process. */
  static share(): void {
    Compiler.#sharing = true;
  }

  static open(): Compiler {
    return Compiler.#sharing ? (Compiler.#shared ??= new Compiler()) : new Compiler();
  }

  readonly #api = new API({ tsserverPath: executable(), useCaseSensitiveFileNames: process.platform !== "win32" });

  parse(file: string, text: string): { tree: Tree; errorAt: number | undefined } {
    const lease = this.#createSourceFile(file, text);
    const { sourceFile } = lease;
    // The table is ours now. Both processes would else hold every tree to the end.
    lease.dispose();
    const broken = (sourceFile.flags & NodeFlags.ThisNodeOrAnySubNodesHasError) !== 0;
    const tree = new Tree(sourceFile, text);
    return { tree, errorAt: broken ? tree.firstWithFlag(NodeFlags.ThisNodeHasError) : undefined };
  }

  #createSourceFile(file: string, text: string): ReturnType<API["createSourceFile"]> {
    try {
      // The compiler tells a file's language by its extension.
      return this.#api.createSourceFile(extname(file) === "" ? `${file}.ts` : file, text);
    } catch (error) {
      // A compiler that has crashed cannot serve the next analysis.
      if (this === Compiler.#shared) Compiler.#shared = undefined;
      throw error;
    }
  }

  /** Reads JSON as tsconfig files are written, with comments and trailing commas. */
  parseConfig(file: string, text: string): { config: unknown; error: string | undefined } {
    const { config, error } = this.#api.parseConfigFileTextToJson(file, text);
    return { config, error: error?.text };
  }

  close(): void {
    if (this !== Compiler.#shared) this.#api.close();
  }
}

/** The API looks for its executable beside its own files, which a bundle does not have. */
function executable(): string {
  const typescript = createRequire(import.meta.url).resolve("typescript/package.json");
  const native = createRequire(typescript).resolve(
    `@typescript/typescript-${process.platform}-${process.arch}/package.json`,
  );
  return join(dirname(native), "lib", process.platform === "win32" ? "tsc.exe" : "tsc");
}
