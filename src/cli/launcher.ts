#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

// Compiling the command takes longer than scanning a small server, so the build stores V8's compiled form beside it.
// V8 passes over one that another version made.
const filename = join(__dirname, "command.js");
export const script = new Script(readFileSync(filename, "utf8"), {
  filename,
  cachedData: readFileSync(join(__dirname, "command.cache")),
});
(script.runInThisContext() as (load: typeof require, file: string) => void)(require, filename);
