import { codemod, timeInTurns } from "../support/measure.js";

export default function startup() {
  const calls = [["--help"], ["--version"], ["explain"], ["explain", "missing-return"]];
  const commands = [[process.execPath, "-e", "1"], ...calls.map((args) => codemod(...args))];
  const [base, ...values] = timeInTurns(
    commands.map((command) => ({ command, exits: [0] })),
    21,
  );
  return values.map((value, index) => ({
    work: calls[index].join(" "),
    value,
    against: "node -e 1",
    base,
    target: 1.5,
  }));
}
