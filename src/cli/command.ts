import { parseArgs } from "node:util";
import { UserError } from "../model/user-error.ts";

/** 0: no error-level finding is left. 1: some are. 2: the job could not be done. `guard` passes on its child's code. */
export type ExitCode = number;

export interface Option {
  /** What the help calls its value, such as `FILE`. An option without one is a switch. */
  readonly value?: string;
  readonly multiple?: true;
  readonly description: string;
}

export type Options = Readonly<Record<string, Option>>;

export type Values<O extends Options> = {
  readonly [Name in keyof O]?: O[Name] extends { multiple: true }
    ? string[]
    : O[Name] extends { value: string }
      ? string
      : boolean;
};

export interface Arguments<O extends Options> {
  readonly values: Values<O>;
  /** The words before `--`. */
  readonly positionals: readonly string[];
  /** The words after `--`. */
  readonly trailing: readonly string[];
}

export interface Command<O extends Options = Options> {
  /** What follows the command's name, such as `[paths...] [options]`. */
  readonly usage: string;
  readonly options: O;
  run(args: Arguments<O>): ExitCode | Promise<ExitCode>;
}

export function defineCommand<const O extends Options>(command: Command<O>): Command<O> {
  return command;
}

export function parseArguments<O extends Options>(args: string[], options: O): Arguments<O> {
  const { values, positionals, tokens } = parseArgs({
    args,
    options: Object.fromEntries(
      Object.entries(options).map(([name, { value, multiple = false }]) => [
        name,
        { type: value ? "string" : "boolean", multiple } as const,
      ]),
    ),
    // Strict parsing would do these checks, but in messages of several lines.
    strict: false,
    tokens: true,
  });
  let trailing: string[] = [];
  for (const token of tokens) {
    if (token.kind === "option-terminator") trailing = args.slice(token.index + 1);
    if (token.kind !== "option") continue;
    if (!Object.hasOwn(options, token.name)) throw new UserError(`unknown option ${token.rawName}; see --help`);
    const expected = options[token.name]?.value;
    if (!expected && token.value !== undefined) throw new UserError(`${token.rawName} takes no value`);
    if (expected && (!token.value || (!token.inlineValue && token.value.startsWith("--")))) {
      throw new UserError(`${token.rawName} needs a value: ${token.rawName} ${expected}`);
    }
  }
  return {
    values: values as Values<O>,
    positionals: positionals.slice(0, positionals.length - trailing.length),
    trailing,
  };
}
