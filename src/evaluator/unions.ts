import { ALWAYS, NEVER, and, compatible, freshCondition, not, or, type Condition } from "./conditions.ts";
import type { Run } from "./run.ts";
import { FALSE, TRUE, opaque, traitsOf, typeOf, type Atom, type Option, type Term } from "./terms.ts";

/** Past this many options, strings and numbers give up their exact values. */
const MOST_PRIMITIVES = 12;
const MOST_OPTIONS = 256;

export interface Guarded {
  readonly when: Condition;
  readonly value: Term;
}

/** One term for values that hold under conditions which exclude each other. */
export function union(cases: readonly Guarded[]): Term {
  if (cases.length === 1) return cases[0]!.value;
  let options: Option[] = [];
  for (const { when, value } of cases) {
    if (value.kind !== "union") add(options, when, value);
    else for (const option of value.options) add(options, and(when, option.when), option.atom);
  }
  if (options.length > MOST_PRIMITIVES) options = widen(options);
  return options.length > 1 ? { kind: "union", options } : (options[0]?.atom ?? opaque());
}

export function either(condition: Condition, whenTrue: Term, whenFalse: Term): Term {
  if (condition === ALWAYS || whenTrue === whenFalse) return whenTrue;
  if (condition === NEVER) return whenFalse;
  return union([
    { when: condition, value: whenTrue },
    { when: not(condition), value: whenFalse },
  ]);
}

/** Any one of the values, with nothing known of which. */
export function anyOf(values: readonly Term[]): Term {
  let rest = ALWAYS;
  return union(
    values.map((value, index) => {
      const when = index === values.length - 1 ? rest : and(rest, freshCondition());
      rest = and(rest, not(when));
      return { when, value };
    }),
  );
}

export function booleanOf(condition: Condition): Term {
  return either(condition, TRUE, FALSE);
}

/** The options that are possible on the current path. */
export function optionsOf(run: Run, term: Term): readonly Option[] {
  if (term.kind !== "union") return [{ when: ALWAYS, atom: term }];
  return term.options.filter(({ when }) => compatible(when, run.path));
}

export function atomsOf(run: Run, term: Term | undefined): Atom[] {
  return term ? optionsOf(run, term).map(({ atom }) => atom) : [];
}

/** The one atom that a term is on the current path, if it is only one. */
export function onlyAtom(run: Run, term: Term | undefined): Atom | undefined {
  if (term?.kind !== "union") return term;
  const options = optionsOf(run, term);
  return options.length === 1 ? options[0]!.atom : undefined;
}

export function stringOf(run: Run, term: Term | undefined): string | undefined {
  const atom = onlyAtom(run, term);
  return atom?.kind === "literal" && typeof atom.value === "string" ? atom.value : undefined;
}

/** The condition under which a term's atom passes a test. */
export function where(term: Term, test: (atom: Atom) => Condition | boolean): Condition {
  if (term.kind !== "union") return Number(test(term));
  let result = NEVER;
  for (const { when, atom } of term.options) result = or(result, and(when, Number(test(atom))));
  return result;
}

/** Runs an action for each possible option, on the part of the path where that option holds. */
export function distribute(run: Run, term: Term, action: (atom: Atom) => Term): Term {
  if (term.kind !== "union") return action(term);
  const options = optionsOf(run, term);
  if (options.length <= 1) return action(options[0]?.atom ?? opaque());
  const entry = run.path;
  const results: Guarded[] = [];
  let lost = NEVER;
  for (const { when, atom } of options) {
    const start = (run.path = and(entry, when));
    const value = action(atom);
    if (run.path !== start) lost = or(lost, and(start, not(run.path)));
    if (run.path !== NEVER) results.push({ when, value });
  }
  run.path = and(entry, not(lost));
  return union(results);
}

/** Runs an action on the part of the path where a condition holds; the other part goes on as it was. */
export function within<Result>(run: Run, condition: Condition, action: () => Result): Result | undefined {
  if (condition === ALWAYS) return action();
  const entry = run.path;
  const start = and(entry, condition);
  if (start === NEVER) return undefined;
  run.path = start;
  const result = action();
  run.path = run.path === start ? entry : or(run.path, and(entry, not(condition)));
  return result;
}

/** Runs one action where a condition holds and another where it does not. */
export function branch(run: Run, condition: Condition, whenTrue: () => Term, whenFalse: () => Term): Term {
  return distribute(run, booleanOf(condition), (atom) => (atom === TRUE ? whenTrue() : whenFalse()));
}

export function sameAtom(a: Atom, b: Atom): boolean {
  if (a === b) return true;
  if (a.kind !== "literal" || b.kind !== "literal" || a.value !== b.value || a.watch !== b.watch) return false;
  // Each undefined keeps its own origin, which is what a finding points at.
  return a.value !== undefined || (a.origin === b.origin && a.cause === b.cause);
}

function add(options: Option[], when: Condition, atom: Atom): void {
  if (when === NEVER) return;
  const index = options.findIndex((option) => sameAtom(option.atom, atom));
  if (index < 0) options.push({ when, atom });
  else options[index] = { when: or(options[index]!.when, when), atom: options[index]!.atom };
}

function widen(options: readonly Option[]): Option[] {
  const kept: Option[] = [];
  const merged = new Map<string, Atom>();
  for (const { when, atom } of options) {
    const type = typeOf(atom);
    const primitive = type === "string" || type === "number" || (atom.kind === "opaque" && !type && !atom.library);
    if (!primitive && kept.length < MOST_OPTIONS) {
      kept.push({ when, atom });
      continue;
    }
    const key = primitive ? (type ?? "") : "";
    if (!merged.has(key)) merged.set(key, opaque(primitive ? type : undefined, atom.origin, traitsOf(atom)));
    add(kept, when, merged.get(key)!);
  }
  return kept;
}
