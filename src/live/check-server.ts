import { UserError } from "../model/user-error.ts";
import { checkSession, type SessionCheck, type SessionOptions } from "./check-session.ts";
import { isTurnedAway, TOO_MANY_REQUESTS, type WireFault } from "./observation.ts";
import type { Target } from "./target.ts";
import { MODERN, NEWEST_LEGACY } from "./wire/protocol.ts";
import { NOT_RUN } from "./wire/server-process.ts";

export interface CheckOptions extends SessionOptions {
  /** The revisions to offer, one session each. By default, the newest of each era. */
  readonly revisions?: readonly string[];
}

export interface ServerCheck {
  readonly target: Target;
  /** Those that were established or, when none was, the first attempt. */
  readonly sessions: readonly SessionCheck[];
  /** Why there is no session at all: the server could not be run or reached. */
  readonly error?: string;
}

/** A server that ignores `server/discover` is given this long, on top of three times the time in which it started before. */
const SILENCE_MS = 2000;
const NOT_FOUND = 404;
/** Not a module inside a package: that one is missing from the installed version, which is a fault. */
const MISSING_PACKAGE = /(?:Cannot find (?:package|module)|No module named) '((?:@[\w.-]+\/)?[\w-]+)'/;
const USAGE = /^ *usage:.{0,200}/im;

/** Checks each era in a process of its own, one after the other, since two copies might fight over a port or a lock. */
export async function checkServer(target: Target, options: CheckOptions): Promise<ServerCheck> {
  const attempts: SessionCheck[] = [];
  for (const revision of options.revisions ?? [NEWEST_LEGACY, MODERN]) {
    const [first] = attempts;
    const startMs = first?.greeting.failure?.kind === "timeout" ? 0 : first?.startMs;
    const greetingMs = Math.min(options.timeoutMs, startMs === undefined ? Infinity : 3 * startMs + SILENCE_MS);
    const isFoundOnHttp = first?.established && first.url && !target.url;
    const sought = isFoundOnHttp ? { ...target, listens: true, paths: [new URL(first.url).pathname] } : target;
    attempts.push(await checkSession(sought, revision, options, greetingMs));
    refuseUnreachable(target, attempts[0]!);
  }
  const established = attempts.filter((attempt) => attempt.established);
  if (established.length === 0 && !target.url && attempts[0]!.greeting.failure?.status === NOT_FOUND) {
    throw new UserError("it serves HTTP, but at no path that was tried; name the path, as in --url /v1/rpc");
  }
  return { target, sessions: established.length > 0 ? established : attempts.slice(0, 1) };
}

/** These failures lie in how the server was sought, and say nothing about the server itself. */
function refuseUnreachable({ url, inferred }: Target, { greeting, listing, faults }: SessionCheck): void {
  const failure = greeting.failure ?? listing.exchange?.failure;
  if (url && greeting.failure?.kind === "unreachable") throw new UserError(`${url} ${greeting.failure.cause}`);
  // On Windows a missing command is seen only once the shell that looked for it has ended.
  if (failure?.kind === "exit" && failure.cause.startsWith(NOT_RUN))
    throw new UserError(`the command ${failure.cause}`);
  if (isTurnedAway(failure)) {
    const advice = failure!.status === TOO_MANY_REQUESTS ? "try again later" : "give credentials with --header";
    throw new UserError(`${url ?? "the server"} answered HTTP ${failure!.status}; ${advice}`);
  }
  if (!inferred || greeting.failure?.kind !== "exit") return;
  const output = faults.map(({ stdout, stderr }) => stdout ?? stderr).join("\n");
  const missing = MISSING_PACKAGE.exec(output)?.[1];
  if (missing) throw new UserError(`the package ${missing} is missing; install the project's dependencies`);
  const usage = USAGE.exec(output)?.[0];
  if (usage || greeting.failure.cause === "exited with code 0") {
    const what = usage ? `wants arguments (${usage.trim()})` : "ends without serving";
    throw new UserError(`its entry point ${what}; give the command that starts it after --`);
  }
}

/** Set when the server ran and took up no revision. */
export function startupFaultOf({ sessions: [first] }: ServerCheck): WireFault | undefined {
  return first && !first.established ? first.faults.at(-1) : undefined;
}
