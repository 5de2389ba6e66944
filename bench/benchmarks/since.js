import { execFileSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codemod, timeInTurns } from "../support/measure.js";
import { scanJob } from "../support/scan-job.js";

export default function sinceBesideScan(scratch) {
  return [200, 8000, 30_000].map((lines) => {
    const scan = scanJob(scratch, { lines });
    const { cwd } = scan;
    const settings = ["user.name=Bench", "user.email=bench@example.invalid", "commit.gpgSign=false"];
    const git = (...args) => execFileSync("git", [...settings.flatMap((each) => ["-c", each]), ...args], { cwd });
    writeFileSync(join(cwd, ".gitignore"), "node_modules\n");
    git("init", "--quiet");
    git("add", "--all");
    git("commit", "--quiet", "--no-verify", "--message", "Base");
    // With old faults and a new one, both sides have to be analysed.
    appendFileSync(join(cwd, "src/index.ts"), 'console.log("Ready");\n');
    const [value, base] = timeInTurns([{ cwd, command: codemod("src", "--since", "HEAD"), exits: [1] }, scan]);
    return { work: `--since, ${scan.label}`, value, against: "the plain scan", base, target: 2.2 };
  });
}
