import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { promisify } from "node:util";
import { spell } from "./support.js";

const logger = (library) => (at) => ({ kind: "to-stderr", at, sink: { kind: "logger", library } });
const child = (api) => (at, reference) => ({ kind: "to-stderr", at, sink: { kind: "child", api, reference } });
const methods =
  (...names) =>
  (...spans) => ({
    each: names.map((method, index) => ({
      kind: "to-stderr",
      at: spans[2 * index],
      sink: { kind: "console", method, reference: spans[2 * index + 1] },
    })),
  });

const PINO = 'import pino from "pino";';
const WINSTON = 'import winston from "winston";';

const PROGRAMS = {
  "the console's methods": [
    `««console.dir»({ a: { b: {} } }, { depth: 0 })»; ««console.table»([{ a: 1 }])»;
     ««console.count»("n")»; console.countReset("n"); console.count("n");
     console.time("t"); ««console.timeLog»("t")»; console.timeEnd("t");
     ««console.dirxml»("%d items", 2)»;
     ««console.group»("outer")»; ««console.log»("inner")»; console.groupEnd(); ««console.info»("after")»;`,
    methods("dir", "table", "count", "timeLog", "dirxml", "group", "log", "info"),
  ],
  "a child": [
    'import { execFileSync } from "node:child_process"; console.error(«execFileSync(process.execPath, ["-p", "6"], { stdio: «"inherit"» })»);',
    child("execFileSync"),
  ],
  "a fork with a channel": [
    `import { fork } from "node:child_process";
     if (process.send) { process.stdout.write("child\\n"); process.send("message"); }
     else «fork(import.meta.filename)».on("message", console.error);`,
    child("fork"),
  ],
  pino: [`${PINO} «pino({ name: "a" })».info("hello");`, logger("pino")],
  "pino with a destination": [`${PINO} «pino(pino.destination({ sync: true }))».info("hello");`, logger("pino")],
  "pino with a pretty stream": [
    `${PINO} import pretty from "pino-pretty"; «pino({}, pretty())».info("hello");`,
    logger("pino"),
  ],
  "pino with several streams": [
    `${PINO} «pino({}, pino.multistream([{ stream: process.stdout }]))».info("hello");`,
    logger("pino"),
  ],
  "pino with a transport": [`${PINO} «pino({ transport: { target: "pino-pretty" } })».info("hello");`, logger("pino")],
  "pino with a transport that is off": [
    `${PINO} «pino({ ...(process.env.NEVER && { transport: { target: "pino-pretty" } }) })».info("hello");`,
    logger("pino"),
  ],
  "pino with a transport stream": [
    `${PINO} const out = pino.transport({ targets: [{ target: "pino/file" }] }); «pino(out)».info("hello");`,
    logger("pino"),
  ],
  winston: [
    `${WINSTON} const log = winston.createLogger({ level: "silly", transports: [«new winston.transports.Console()»] });
     for (const level of Object.keys(log.levels)) log[level]("hello");`,
    logger("winston"),
  ],
  "winston with other levels": [
    `${WINSTON} winston.createLogger({ levels: winston.config.syslog.levels, transports: [«new winston.transports.Console()»] }).crit("hello");`,
    logger("winston"),
  ],
  bunyan: ['import bunyan from "bunyan"; «bunyan.createLogger({ name: "a" })».info("hello");', logger("bunyan")],
  consola: [
    'import consola from "consola"; consola.level = 3; «consola.withTag("a").info("hello")»;',
    logger("consola"),
  ],
  "a consola of its own": [
    'import { createConsola } from "consola"; «createConsola({ level: 3 })».log("hello");',
    logger("consola"),
  ],
  signale: ['import signale from "signale"; «new signale.Signale()».success("hello");', logger("signale")],
  loglevel: [
    'import log from "loglevel"; log.setLevel("info"); «log.info("hello")»; log.debug("hidden");',
    logger("loglevel"),
  ],
  log4js: [
    `import log4js from "log4js";
     «log4js.configure({ appenders: { out: { type: "stdout" } }, categories: { default: { appenders: ["out"], level: "info" } } })»;
     log4js.getLogger().info("hello");`,
    logger("log4js"),
  ],
};

/** Runs a program as it is and after the fix. */
async function runBoth(marked, fix) {
  const { file, folder, reason } = await spell(marked, fix, { name: "after.mjs", others: { ".env": "WORD=read" } });
  assert.equal(reason, undefined);
  const original = join(folder, "before.mjs");
  writeFileSync(original, marked.replace(/[«»]/g, ""));
  const run = (program) => promisify(execFile)(process.execPath, [program], { cwd: folder });
  return { before: await run(original), after: await run(file) };
}

/** Times and process ids differ from run to run. */
const steady = (output) => output.replace(/\d[\d.:]{2,}|(?<="pid":)\d+/g, "#");

describe("the same output arrives on stderr", { concurrency: 2 }, () => {
  for (const [title, [marked, fix]] of Object.entries(PROGRAMS)) {
    test(title, async () => {
      const { before, after } = await runBoth(marked, fix);
      assert.notEqual(before.stdout, "");
      assert.equal(after.stdout, "");
      assert.equal(steady(after.stderr), steady(before.stdout + before.stderr));
    });
  }
});

test("dotenv loses its banner and still loads the file", async () => {
  const program = 'import { config } from "dotenv"; «config()»; console.error(process.env.WORD);';
  const { before, after } = await runBoth(program, logger("dotenv"));
  assert.notEqual(before.stdout, "");
  assert.deepEqual({ ...after }, { stdout: "", stderr: "read\n" });
});
