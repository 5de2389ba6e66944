import type { Span } from "../../model/span.ts";
import type { Shape, Value } from "../../model/value.ts";
import { isUnsettled } from "../collections.ts";
import { NEVER, and, compatible, implies, not, or, variablesOf, type Condition } from "../conditions.ts";
import { IS_ARRAY } from "../facts.ts";
import { contains, type FunctionNode, spanOf, walk, withoutCasts } from "../ir.ts";
import type { Run } from "../run.ts";
import { ABSENT, Trait, isNullish } from "../terms.ts";
import type { Atom, Literal, ObjectAtom, Opaque, Option, Slot, Source, Term } from "../terms.ts";

/** Deep enough for `content[].resource.text`. */
const DEEPEST = 4;
/** The depth from which an object shows its own fields and no more. */
export const SHALLOW = DEEPEST - 1;
const MOST_ITEMS = 32;
/** Below these keys lies the project's own data, of which only the kind matters. */
const DATA_KEYS = new Set(["structuredContent", "_meta", "data"]);

/** What a value is on some paths, in the model's terms. */
export function shapeOf(run: Run, atom: Atom, when: Condition, depth = 0): Shape {
  let shape = describe(run, atom, when, depth);
  if (depth === 0 && run.host.plainResults && needsOtherClass(run, when)) shape = { ...shape, certain: false };
  const className = shape.kind === "string" ? undefined : run.host.nameOf?.(atom);
  return className ? { ...shape, className } : shape;
}

function describe(run: Run, atom: Atom, when: Condition, depth: number): Shape {
  const origin = atom.origin && spanOf(atom.origin);
  switch (atom.kind) {
    case "literal":
      return literalShape(run, atom, when, origin);
    case "opaque":
      return opaqueShape(atom, when, origin);
    case "promise":
      return { kind: "promise", certain: true, origin, items: [valueOf(run, { value: atom.value }, when, depth + 1)] };
    case "array": {
      const items = depth < DEEPEST ? atom.items.filter((item) => compatible(item.when, when)) : [];
      const open = atom.open || items.length > MOST_ITEMS || depth >= DEEPEST || isUnsettled(run, atom);
      const values = items.slice(0, MOST_ITEMS).map((item) => valueOf(run, item, and(when, item.when), depth + 1));
      if (atom.className)
        return { kind: "object", certain: true, origin, className: atom.className, fields: new Map() };
      return { kind: "array", certain: true, origin, items: values, open };
    }
    case "object":
      return objectShape(run, atom, when, depth, origin);
    default:
      return { kind: "function", certain: true, origin };
  }
}

export function valueOf(run: Run, { value, source }: Slot, when: Condition, depth: number): Value {
  const options = optionsUnder(value, when);
  const shapes = options
    .filter((option) => !options.some((other) => onlyIfArray(option, other.atom)))
    .map((option) => shapeOf(run, option.atom, option.when, depth));
  if (!source) return { shapes };
  const writtenAt = spanOf(source.node);
  const given = followParameters(source);
  const [serialised, ...others] = options.map(({ atom }) =>
    // An undefined that passed through a variable may have other readers, so it is not repaired at its source.
    atom.kind === "opaque" || (atom.kind === "literal" && atom.origin === withoutCasts(given.source.node))
      ? atom.stringified
      : undefined,
  );
  if (!serialised?.source || depth >= DEEPEST || others.some((other) => other !== serialised))
    return { shapes, writtenAt, at: spanOf(given.source.node), editAt: spanOf(given.editable.node) };
  const stringified = valueOf(run, serialised, when, SHALLOW);
  return { shapes, writtenAt, stringified, at: stringified.at, editAt: stringified.editAt };
}

/** What a generic helper makes of an unknown value that happens to be an array is as unknown as that value. */
function onlyIfArray({ when, atom }: Option, unknown: Atom): boolean {
  const isArray = unknown.kind === "opaque" && atom !== unknown && unknown.facts?.predicates?.get(IS_ARRAY);
  return Boolean(isArray) && implies(when, isArray as Condition);
}

function optionsUnder(term: Term, when: Condition): Option[] {
  if (term.kind !== "union") return [{ when, atom: term }];
  return term.options
    .map((option) => ({ when: and(when, option.when), atom: option.atom }))
    .filter((option) => option.when !== NEVER);
}

function literalShape(run: Run, atom: Literal, when: Condition, origin: Span | undefined): Shape {
  const { value, cause } = atom;
  if (!isNullish(atom)) return { kind: typeof value as "string", certain: true, origin, literal: value! };
  const certain = !atom.guess && !needsUnlistedChoice(run, when);
  return { kind: value === null ? "null" : "undefined", certain, origin, cause };
}

function opaqueShape(atom: Opaque, when: Condition, origin: Span | undefined): Shape {
  const shape = shapeByType(atom, when, origin);
  return atom.traits & Trait.caught && !atom.prefix ? { ...shape, caught: true } : shape;
}

function shapeByType(atom: Opaque, when: Condition, origin: Span | undefined): Shape {
  const typeTest = atom.members?.get("(typeof)")?.value;
  const tested = typeTest?.kind === "opaque" ? typeTest.facts?.equal : undefined;
  if (implies(when, tested?.get("string") ?? NEVER)) return { kind: "string", certain: true, origin };
  const { className, prefix } = atom;
  // A type that another path declared does not overrule this path's test.
  const type = implies(when, atom.facts?.predicates?.get(IS_ARRAY) ?? NEVER) ? undefined : atom.type;
  const isError = atom.facts?.predicates?.get("instanceof Error");
  if (!type && className === "Error" && (isError === undefined || compatible(when, isError))) {
    return { kind: "object", certain: true, origin, className, open: true };
  }
  // A parameter that is declared a string does not make an `any` one.
  if (!type || atom.module || (type === "string" && atom.traits & Trait.untyped))
    return { kind: "unknown", certain: true, origin, untyped: (atom.traits & Trait.untyped) !== 0 };
  return { kind: type, certain: true, origin, className, prefix, open: type === "object" || type === "array" };
}

function objectShape(run: Run, atom: ObjectAtom, when: Condition, depth: number, origin: Span | undefined): Shape {
  const className = atom.className ?? atom.instanceOf?.origin.name;
  const fields = new Map<string, Value>();
  let open =
    atom.open || atom.rest !== undefined || atom.inherits !== undefined || isUnsettled(run, atom) || depth >= DEEPEST;
  if (atom.instanceOf?.methods.has("toJSON") || atom.instanceOf?.methods.get("content")?.getter) open = true;
  for (const [key, cell] of depth < DEEPEST && atom.className !== "Map" ? atom.fields : []) {
    if (cell.getter || cell.link) open = true;
    else if (optionsUnder(cell.value, when).some((option) => option.atom !== ABSENT)) {
      fields.set(key, valueOf(run, cell, when, DATA_KEYS.has(key) ? Math.max(depth + 1, SHALLOW) : depth + 1));
    }
  }
  return { kind: "object", certain: true, origin, className, fields, open };
}

/**
 * Whether a path is taken only when a value of unknown type is none of the several strings that it is compared with.
 * Its type, which the analysis cannot see, may well allow no other.
 */
function needsUnlistedChoice(run: Run, when: Condition): boolean {
  let plausible = when;
  const subjects = new Set(
    Array.from(variablesOf(when, run.taskBegan), (variable) => run.meanings.get(variable)?.subject),
  );
  for (const subject of subjects) {
    if (!subject || (subject.type && !subject.call && subject.key !== "typeof")) continue;
    const choices = [...subject.facts!.equal].filter(([value]) => value);
    if (choices.length < 2) continue;
    const nothing = subject.type ? NEVER : and(not(subject.facts!.truthy), not(subject.facts!.otherFalsy));
    plausible = and(
      plausible,
      choices.reduce((listed, [, equal]) => or(listed, equal), nothing),
    );
  }
  return plausible === NEVER;
}

/** Whether a path is taken only when a value of unknown class fails every test of its class. */
function needsOtherClass(run: Run, when: Condition): boolean {
  const passed = new Map<Opaque, Condition>();
  for (const variable of variablesOf(when, run.taskBegan)) {
    const { subject, test } = run.meanings.get(variable) ?? {};
    const tested = subject?.key === "typeof" ? subject.parent : String(test).startsWith("instanceof") && subject;
    if (!tested || !test || tested.traits & Trait.caught) continue;
    if (tested.traits & Trait.input && subject !== tested) continue;
    passed.set(tested, or(passed.get(tested) ?? NEVER, subject!.facts!.equal.get(test) ?? variable));
  }
  return [...passed].some(
    ([{ facts }, some]) => !compatible(when, and(some, not(facts?.equal.get(undefined) ?? NEVER))),
  );
}

/** Follows a value that is only a helper's parameter back to the argument, and finds how far an edit may follow. */
function followParameters(start: Source): { source: Source; editable: Source } {
  let source = start;
  let editable = start;
  for (;;) {
    const node = withoutCasts(source.node);
    const cell = node.kind === "name" ? source.scope.find(node.name) : undefined;
    if (node.kind !== "name" || !cell?.parameterOf || !cell.source) return { source, editable };
    // A value that came out of a list or an object is stored data, which others read too.
    if (!contains(cell.givenBy!, cell.source.node)) return { source, editable };
    if (editable === source && usesOf(cell.parameterOf, node.name) === 1) editable = cell.source;
    source = cell.source;
  }
}

const useCounts = new WeakMap<FunctionNode, Map<string, number>>();

function usesOf(owner: FunctionNode, name: string): number {
  let counts = useCounts.get(owner);
  if (!counts) {
    const found = new Map<string, number>();
    walk(owner.body, (node) => {
      if (node.kind === "name") found.set(node.name, (found.get(node.name) ?? 0) + 1);
    });
    useCounts.set(owner, (counts = found));
  }
  return counts.get(name) ?? 0;
}
