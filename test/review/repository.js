import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchDir } from "../cli/support.js";

export const PROJECT = join(import.meta.dirname, "../..");
export const CLI = join(PROJECT, "dist/cli.js");

/** Neither the user's git config nor a surrounding hook or Actions job may reach a test. */
const ENV = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(GIT|GITHUB|NODE_TEST)_/.test(name))),
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  NO_COLOR: "1",
};

export function manifest(fields = {}) {
  const dependencies = { "@modelcontextprotocol/sdk": "^1.20.0", ...fields.dependencies };
  return JSON.stringify({ name: "orders", type: "module", ...fields, dependencies });
}

/** The source of a stdio server. `head` goes below the SDK's imports and `body` above the connection. */
export function server(body = [], head = []) {
  return [
    'import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";',
    'import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";',
    ...head,
    'const server = new McpServer({ name: "orders", version: "1.0.0" });',
    'server.registerTool("ping", {}, async () => ({ content: [{ type: "text", text: "pong" }] }));',
    ...body,
    "await server.connect(new StdioServerTransport());",
    "",
  ].join("\n");
}

/** Harmless lines, to keep changes in different hunks. */
export function filler(name, count = 10) {
  return Array.from({ length: count }, (_, index) => `export const ${name}${index} = ${index};`);
}

export function execute(program, args, { cwd, env }) {
  return new Promise((resolve) => {
    execFile(program, args, { cwd, env: { ...ENV, ...env }, maxBuffer: Infinity }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

/** A real git repository in a temporary folder. */
export class TestRepository {
  constructor(dir) {
    this.dir = dir;
  }

  /** `files` become the first commit of `main`. */
  static create(t, files) {
    const repository = new TestRepository(scratchDir(t));
    repository.git("init", "--quiet", "--initial-branch=main");
    repository.commit({ "package.json": manifest(), ...files });
    return repository;
  }

  /** Adds the branch `change` with one commit, and stays on it. */
  static withChange(t, base, change) {
    const repository = TestRepository.create(t, base);
    repository.git("switch", "--quiet", "--create", "change");
    repository.commit(change);
    return repository;
  }

  clone(t, ...options) {
    const copy = new TestRepository(scratchDir(t));
    copy.git("clone", "--quiet", ...options, `file://${this.dir}`, ".");
    return copy;
  }

  git(...args) {
    const settings = ["user.name=Test", "user.email=test@example.invalid", "protocol.file.allow=always"];
    const options = { cwd: this.dir, env: ENV, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity };
    return execFileSync("git", [...settings.flatMap((each) => ["-c", each]), ...args], options).replace(/\n$/, "");
  }

  /** A null deletes the file. */
  write(files) {
    for (const [path, text] of Object.entries(files)) {
      const file = join(this.dir, path);
      mkdirSync(dirname(file), { recursive: true });
      if (text === null) rmSync(file, { recursive: true, force: true });
      else writeFileSync(file, text);
    }
  }

  read(path) {
    return readFileSync(join(this.dir, path), "utf8");
  }

  commit(files = {}) {
    this.write(files);
    this.git("add", "--all");
    this.git("commit", "--quiet", "--allow-empty", "--message", "Change");
  }

  run(args, { env, folder = "." } = {}) {
    return execute(process.execPath, [CLI, ...args], { cwd: join(this.dir, folder), env });
  }

  /** Runs a scan, and adds each finding as "file: the line's code". */
  async scan(args, options = {}) {
    const result = await this.run([...args, "--format", "json"], options);
    const findings = result.stdout ? JSON.parse(result.stdout).findings : [];
    const codeAt = (file, line) => this.read(join(options.folder ?? ".", file)).split("\n")[line - 1];
    return { ...result, found: findings.map(({ file, line }) => `${file}: ${codeAt(file, line).trim()}`) };
  }
}
