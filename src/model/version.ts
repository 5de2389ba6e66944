/** Orders versions by their numbers, as a sort callback does. A pre-release counts as its release; a missing part is 0. */
export function compareVersions(left: string, right: string): number {
  const [a, b] = [numbersOf(left), numbersOf(right)];
  for (let part = 0; part < Math.max(a.length, b.length); part++) {
    const difference = (a[part] ?? 0) - (b[part] ?? 0);
    if (difference !== 0) return difference;
  }
  return 0;
}

/** An unknown version counts as the newest, which is what a fresh install gets. */
export function atLeast(version: string | undefined, minimum: string): boolean {
  return version === undefined || compareVersions(version, minimum) >= 0;
}

const parsed = new Map<string, number[]>();

function numbersOf(version: string): number[] {
  if (!parsed.has(version)) parsed.set(version, /\d+(?:\.\d+)*/.exec(version)?.[0].split(".").map(Number) ?? []);
  return parsed.get(version)!;
}
