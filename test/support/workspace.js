import { execFile } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { ROOT, writeFixture } from "./fixtures.js";

/**
 * Writes fixtures side by side into a temporary folder, each under its `id`, so that one run of the command serves
 * them all. Call it at the top level of a test file; the folder goes when the file's tests are over.
 */
export function workspaceOf(fixtures, options, write = writeFixture) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "mcp-codemod-")));
  after(() => rmSync(root, { recursive: true, force: true }));
  const folderOf = ({ id }) => join(root, id);
  const commands = new Map(fixtures.map((fixture) => [fixture.id, write(folderOf(fixture), fixture, options)]));
  const scan = async (...flags) => {
    const { stdout, stderr } = await runNode([join(ROOT, "dist/cli.js"), "--format", "json", ...flags], root);
    if (!stdout.startsWith("{")) throw new Error(`No report: ${stderr}`);
    return JSON.parse(stdout);
  };
  return {
    root,
    folderOf,
    commandOf: ({ id }) => commands.get(id),
    scan,
    /** Applies the safe fixes everywhere, or the unsafe ones in the fixtures that ask for them. */
    fixSafe: () => scan("--fix"),
    fixUnsafe: () => scan("--fix", "--unsafe", ...fixtures.filter(({ fix }) => fix === "unsafe").map(({ id }) => id)),
  };
}

/** A report's findings in one fixture, in the form of its `expected`. */
export function findingsIn({ findings }, { id }) {
  return findings
    .filter(({ file }) => file.startsWith(`${id}/`))
    .map(({ file, line, rule, confidence }) => ({ file: file.slice(id.length + 1), line, rule, confidence }));
}

/** Resolves whatever the exit code. */
export function runNode(words, cwd) {
  return new Promise((resolve) => {
    execFile(process.execPath, words, { cwd, maxBuffer: 2 ** 26 }, (_, stdout, stderr) => resolve({ stdout, stderr }));
  });
}
