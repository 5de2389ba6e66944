/** The job cannot be done, for a cause that the user can mend. The command prints the message as one line and exits 2. */
export class UserError extends Error {
  override readonly name = "UserError";
}

/** The cause of a failure in a few words, without the code, call and path that Node wraps around a system error. */
export function causeOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return /^E[A-Z]+: ([^,]+),/.exec(message)?.[1] ?? message;
}
