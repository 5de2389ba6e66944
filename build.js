import { execSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";

process.chdir(import.meta.dirname);

// For a global install from git, which is what pre-commit makes, npm runs the build without installing anything first.
if (process.env.npm_config_global === "true" && !existsSync("node_modules/esbuild")) {
  execSync("npm ci --global=false --include=dev --ignore-scripts --no-audit --no-fund", { stdio: "inherit" });
}
const { build } = await import("esbuild");

const manifest = JSON.parse(readFileSync("package.json", "utf8"));

// One file loads several times faster than these packages' hundred modules, and some of them are ES modules only.
const bundled = new Set(["globby", "json-schema-faker", "picocolors", "strip-json-comments", "typescript"]);
const common = {
  bundle: true,
  platform: "node",
  target: "node20.19",
  external: Object.keys(manifest.dependencies).filter((name) => !bundled.has(name)),
  logLevel: "warning",
};

mkdirSync("dist/types", { recursive: true });
for (const name of readdirSync("dist")) if (/\.m?js$/.test(name)) rmSync(`dist/${name}`);
// The command is CommonJS, which starts faster and can be stored compiled. The library is made of ES modules.
writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
writeFileSync("dist/types/package.json", '{ "type": "module" }\n');

const [{ metafile }] = await Promise.all([
  build({
    ...common,
    metafile: true,
    entryPoints: { command: "src/cli/main.ts" },
    outdir: "dist",
    format: "cjs",
    minifyWhitespace: true,
    lineLimit: 500,
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "moduleUrl" },
    banner: {
      js: '(function (require, file) { "use strict"; const moduleUrl = require("node:url").pathToFileURL(file).href;',
    },
    footer: { js: "})" },
  }),
  build({ ...common, entryPoints: { cli: "src/cli/launcher.ts" }, outdir: "dist", format: "cjs" }),
  build({
    ...common,
    entryPoints: { index: "src/index.ts", "audit-worker": "src/audit/worker.ts" },
    outdir: "dist",
    outExtension: { ".js": ".mjs" },
    splitting: true,
    format: "esm",
    // The CommonJS packages in the bundle require Node's own modules.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  }),
]);

// V8 compiles a function when it is first called, so a scan of varied servers comes before the compiled form is stored.
writeFileSync("dist/command.cache", "");
const samples = ["missing-return", "non-string-text", "recursive-schema", "stdout-write"].map(
  (id) => `fixtures/rules/${id}`,
);
// The form only fits a process with the same flags, so this scan changes none.
const warmUp = `require("node:v8").setFlagsFromString = () => {};
  const { script } = require("./dist/cli.js");
  process.on("exit", () => require("node:fs").writeFileSync("dist/command.cache", script.createCachedData()));`;
spawnSync(process.execPath, ["-e", warmUp, "cli", ...samples], { stdio: "ignore" });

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
