export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value at a path of keys in a JSON text; undefined when the text is broken or the path leads nowhere. */
export function jsonAt(text: string | undefined, ...keys: string[]): unknown {
  try {
    return keys.reduce<unknown>((value, key) => (isRecord(value) ? value[key] : undefined), JSON.parse(text ?? ""));
  } catch {
    return undefined;
  }
}
