import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { timeInTurns } from "../support/measure.js";
import * as templates from "../support/python-templates.js";
import { scanJob } from "../support/scan-job.js";

export default function pythonBesideTypeScript(scratch) {
  const [python, typescript] = [{ templates }, {}].map((language) => scanJob(scratch, { lines: 30_000, ...language }));
  // A small server shows best what the Python front end costs a project that does not need it.
  const [withScript, without] = [scanJob(scratch, { lines: 200 }), scanJob(scratch, { lines: 200 })];
  writeFileSync(join(withScript.cwd, "src/release.py"), 'print("Not a server")\n');
  const [large, base, small, smallBase] = timeInTurns([python, typescript, withScript, without]);
  return [
    {
      work: `scan of Python, ${python.label}`,
      value: large,
      against: `TypeScript, ${typescript.label}`,
      base,
      target: 1.5,
    },
    {
      work: `scan of TypeScript and a Python script, ${withScript.label}`,
      value: small,
      against: "without the script",
      base: smallBase,
      target: 1.05,
    },
  ];
}
