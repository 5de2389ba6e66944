import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";

process.chdir(import.meta.dirname);
const manifest = JSON.parse(readFileSync("package.json", "utf8"));

// Every scan loads these, and one bundled file loads several times faster than their hundred modules.
const bundled = new Set(["globby", "picocolors", "typescript"]);

mkdirSync("dist", { recursive: true });
for (const name of readdirSync("dist")) if (name.endsWith(".js")) rmSync(`dist/${name}`);

await build({
  entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts" },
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
