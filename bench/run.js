// Runs the named benchmarks, or all. Each file in benchmarks/ exports `async (scratchDir) => rows`, where a row is
// `{ work, value, unit?, against?, base?, target? }` and `target` is the highest ratio of `value` to `base` that passes.
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";

const known = readdirSync(new URL("benchmarks", import.meta.url)).map((file) => file.replace(/\.js$/, ""));
const names = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = names.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${known.join(", ")}`);
  process.exit(2);
}

const table = [["Work", "Measured", "Against", "Its figure", "Ratio", "Target", "Met"]];
for (const name of names) {
  console.error(`Running ${name}...`);
  const scratch = mkdtempSync(join(tmpdir(), "mcp-codemod-bench-"));
  try {
    const { default: benchmark } = await import(`./benchmarks/${name}.js`);
    table.push(...(await benchmark(scratch)).map(cellsOf));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

const widths = table[0].map((_, column) => Math.max(...table.map((row) => row[column].length)));
const rule = widths.map((width) => "-".repeat(width));
console.log(`Node ${process.version}, ${availableParallelism()} cores; medians of whole processes, run in turns.\n`);
for (const row of table.toSpliced(1, 0, rule)) {
  console.log(`| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`);
}

function cellsOf({ work, value, unit = "s", against = "", base, target }) {
  const figure = (number) => `${number.toFixed(unit === "s" ? 3 : Number.isInteger(number) ? 0 : 2)} ${unit}`;
  if (base === undefined) return [work, figure(value), "", "", "", "", ""];
  const verdict = target === undefined ? ["", ""] : [`≤ ${target}`, value / base <= target ? "yes" : "NO"];
  return [work, figure(value), against, figure(base), (value / base).toFixed(2), ...verdict];
}
