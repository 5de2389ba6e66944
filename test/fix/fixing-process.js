// Fixes the files named on the command line. With SIGNAL set, it gets that signal in the middle of writing.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { applyFixes } from "../../src/fix/index.ts";
import { BAD_TO_GOOD, toyRequest } from "./toy.js";

if (process.env.SIGNAL) {
  fs.fsyncSync = () => process.kill(process.pid, process.env.SIGNAL);
  syncBuiltinESMExports();
}
// The superuser may write into any folder.
if (process.env.UNPRIVILEGED && process.getuid() === 0) process.setuid("nobody");
const files = process.argv.slice(2);
const { declined } = await applyFixes(toyRequest(files, files, BAD_TO_GOOD));
console.log(declined.map(({ reason }) => reason).join("\n"));
