import { ALWAYS, freshCondition, implies } from "./conditions.ts";
import type { Unit } from "./ir.ts";
import type { Run } from "./run.ts";
import { isNullish, opaque, typeOf, type Cell, type Source, type Term } from "./terms.ts";
import { anyOf, atomsOf, either } from "./unions.ts";

const MOST_SHARED_OPTIONS = 8;

/** Assigns on the current path; other paths keep what they had. */
export function writeCell(run: Run, cell: Cell, value: Term, source?: Source): void {
  const replaces = cell.unbound || cell.born === run.path || implies(cell.born, run.path);
  // State that every tool updates would gather the conditions of all their paths.
  if (cell.made !== run.task && cell.value.kind === "union" && cell.value.options.length > MOST_SHARED_OPTIONS) {
    cell.value = anyOf(atomsOf(run, cell.value).slice(0, MOST_SHARED_OPTIONS / 2));
  }
  cell.value = replaces ? value : either(run.path, value, cell.value);
  cell.source = source;
  cell.task = run.task;
  cell.parameterOf = undefined;
  cell.getter = false;
  if (cell.unbound) cell.unbound = false;
}

/**
 * State that outlives a task may have been changed by any other, in an order that nothing shows. So when a task first
 * reads a constant that `unit` assigns somewhere that start-up did not reach, it may be anything.
 */
export function allowForOtherTasks(run: Run, cell: Cell, name: string, unit: Unit | undefined): void {
  cell.task = run.task;
  if (cell.value.kind !== "literal") return;
  if (!unit?.assignments.get(name)?.some((site) => !run.startupAssignments.has(site))) return;
  const changed = opaque(isNullish(cell.value) ? undefined : typeOf(cell.value));
  changed.key = name;
  if (!changed.type) changed.facts = { truthy: ALWAYS, equal: new Map(), otherTruthy: ALWAYS, otherFalsy: 0 };
  cell.value = either(freshCondition(), changed, cell.value);
}
