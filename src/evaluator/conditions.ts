/**
 * Conditions on one run of a program, as binary decision diagrams: equal conditions are equal numbers, and a
 * contradiction is `NEVER`. The low bit of a condition negates it. Newer variables stand nearer the root, so that
 * adding a test to a long path costs one node.
 */
export type Condition = number;

export const NEVER: Condition = 0;
export const ALWAYS: Condition = 1;

/** Thrown when one operation outgrows its limit. The call in progress then counts as unknown. */
export class TooComplex extends Error {}

const WORK_LIMIT = 20_000;
const CACHE_MASK = (1 << 16) - 1;

/** Four numbers a node: variable, low branch, high branch, next node in its hash bucket. */
let nodes = new Int32Array(4 << 12);
let buckets = new Int32Array(1 << 12);
let nodeCount = 1;
let variableCount = 0;
let work = 0;
let workLimit = 0;
const cache = new Int32Array((CACHE_MASK + 1) * 3);

/** Forgets every condition. Each run of a program starts with this. */
export function resetConditions(): void {
  nodeCount = 1;
  variableCount = 0;
  buckets.fill(0);
  cache.fill(0);
}

/** Steps spent on conditions so far, for the evaluator's budgets. */
export function conditionWork(): number {
  return work;
}

/** A condition that depends on no other. */
export function freshCondition(): Condition {
  return node(++variableCount, NEVER, ALWAYS);
}

export function not(condition: Condition): Condition {
  return condition ^ 1;
}

export function and(a: Condition, b: Condition): Condition {
  workLimit = work + WORK_LIMIT;
  return conjoin(a, b);
}

export function or(a: Condition, b: Condition): Condition {
  return and(a ^ 1, b ^ 1) ^ 1;
}

export function compatible(a: Condition, b: Condition): boolean {
  return and(a, b) !== NEVER;
}

export function implies(a: Condition, b: Condition): boolean {
  return and(a, b ^ 1) === NEVER;
}

/** The fresh conditions that a condition depends on; with `since`, only those made after that one. */
export function variablesOf(condition: Condition, since: Condition = NEVER): Set<Condition> {
  const oldest = nodes[(since >> 1) * 4]!;
  const variables = new Set<Condition>();
  const seen = new Set([condition >> 1]);
  for (const index of seen) {
    if (nodes[index * 4]! <= oldest) continue;
    variables.add(node(nodes[index * 4]!, NEVER, ALWAYS));
    seen.add(nodes[index * 4 + 1]! >> 1).add(nodes[index * 4 + 2]! >> 1);
  }
  return variables;
}

function conjoin(a: Condition, b: Condition): Condition {
  if (a === b || b === ALWAYS) return a;
  if (a === ALWAYS) return b;
  if (a === NEVER || b === NEVER || a === (b ^ 1)) return NEVER;
  if (a > b) return conjoin(b, a);
  const slot = (hash(a, b, 0) & CACHE_MASK) * 3;
  if (cache[slot] === a && cache[slot + 1] === b) return cache[slot + 2]!;
  if (++work > workLimit) throw new TooComplex();

  const atA = (a >> 1) * 4;
  const atB = (b >> 1) * 4;
  const variable = Math.max(nodes[atA]!, nodes[atB]!);
  const splitsA = nodes[atA] === variable;
  const splitsB = nodes[atB] === variable;
  const low = conjoin(splitsA ? nodes[atA + 1]! ^ (a & 1) : a, splitsB ? nodes[atB + 1]! ^ (b & 1) : b);
  const high = conjoin(splitsA ? nodes[atA + 2]! ^ (a & 1) : a, splitsB ? nodes[atB + 2]! ^ (b & 1) : b);
  const result = node(variable, low, high);
  cache[slot] = a;
  cache[slot + 1] = b;
  cache[slot + 2] = result;
  return result;
}

function node(variable: number, low: Condition, high: Condition): Condition {
  if (low === high) return low;
  // A low branch is never negated, which leaves one way to write each condition.
  if (low & 1) return node(variable, low ^ 1, high ^ 1) ^ 1;
  for (let index = buckets[hash(variable, low, high) & (buckets.length - 1)]!; index !== 0;) {
    const at = index * 4;
    if (nodes[at] === variable && nodes[at + 1] === low && nodes[at + 2] === high) return index << 1;
    index = nodes[at + 3]!;
  }
  if (nodeCount === buckets.length) grow();
  const index = nodeCount++;
  nodes[index * 4] = variable;
  nodes[index * 4 + 1] = low;
  nodes[index * 4 + 2] = high;
  link(index);
  return index << 1;
}

function link(index: number): void {
  const at = index * 4;
  const bucket = hash(nodes[at]!, nodes[at + 1]!, nodes[at + 2]!) & (buckets.length - 1);
  nodes[at + 3] = buckets[bucket]!;
  buckets[bucket] = index;
}

function grow(): void {
  const larger = new Int32Array(nodes.length * 2);
  larger.set(nodes);
  nodes = larger;
  buckets = new Int32Array(buckets.length * 2);
  for (let index = 1; index < nodeCount; index++) link(index);
}

function hash(a: number, b: number, c: number): number {
  const mixed = Math.imul(a, 0x9e3779b1) ^ Math.imul(b, 0x85ebca6b) ^ Math.imul(c, 0xc2b2ae35);
  return mixed ^ (mixed >>> 15);
}
