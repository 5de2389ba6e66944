import type { WireFault } from "../observation.ts";

interface SdkSchema {
  safeParse(json: unknown): { readonly error?: { readonly issues: readonly Issue[] } };
}

interface Issue {
  readonly path: readonly PropertyKey[];
  readonly message: string;
}

/** Asks one of the schemas with which the official client reads messages. `subject` starts the sentence. */
export function officialFaults(schema: SdkSchema, json: unknown, subject: string, effect: string): WireFault[] {
  const issue = schema.safeParse(json).error?.issues[0];
  if (!issue) return [];
  const place = issue.path.length > 0 ? ` at \`${issue.path.map(String).join(".")}\`` : "";
  return [{ rule: "invalid-frame", message: `${subject} is not valid${place}: ${issue.message}`, effect }];
}
