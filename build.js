import { execSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";

process.chdir(import.meta.dirname);

// For a global install from git, which is what pre-commit makes, npm runs the build without installing anything first.
if (process.env.npm_config_global === "true" && !existsSync("node_modules/esbuild")) {
  execSync("npm ci --global=false --include=dev --ignore-scripts --no-audit --no-fund", { stdio: "inherit" });
}
const { build } = await import("esbuild");

const manifest = JSON.parse(readFileSync("package.json", "utf8"));

// Every scan loads these, and one bundled file loads several times faster than their hundred modules.
const bundled = new Set(["globby", "picocolors", "typescript"]);

mkdirSync("dist", { recursive: true });
for (const name of readdirSync("dist")) if (name.endsWith(".js")) rmSync(`dist/${name}`);

const { metafile } = await build({
  metafile: true,
  entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts", "audit-worker": "src/audit/worker.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  external: Object.keys(manifest.dependencies).filter((name) => !bundled.has(name)),
  // The CommonJS packages in the bundle require Node's own modules.
  banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  logLevel: "warning",
});

// The grammar's package also holds a native build, which users are spared.
const grammar = "node_modules/tree-sitter-python";
copyFileSync(`${grammar}/tree-sitter-python.wasm`, "dist/tree-sitter-python.wasm");

// The licences of the bundled packages ask to be passed on with their code.
const packageDirs = Object.keys(metafile.inputs).flatMap(
  (file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? [],
);
const notices = [...new Set([...packageDirs, grammar])].flatMap((dir) =>
  readdirSync(dir)
    .filter((name) => /^(?:licen[cs]e|notice)/i.test(name))
    .map((name) => `${dir.split("node_modules/").at(-1)}\n\n${readFileSync(`${dir}/${name}`, "utf8")}`),
);
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", notices.join("\n\n"));
