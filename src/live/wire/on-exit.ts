const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const cleanups = new Set<() => void>();

/** Runs a synchronous cleanup if this process exits or is interrupted. The returned function withdraws it. */
export function onExit(cleanup: () => void): () => void {
  if (cleanups.size === 0) listen("on");
  cleanups.add(cleanup);
  return () => {
    if (cleanups.delete(cleanup) && cleanups.size === 0) listen("off");
  };
}

function listen(method: "on" | "off"): void {
  process[method]("exit", runCleanups);
  for (const signal of SIGNALS) process[method](signal, interrupted);
}

function runCleanups(): void {
  for (const cleanup of [...cleanups].reverse()) cleanup();
  cleanups.clear();
}

function interrupted(signal: NodeJS.Signals): void {
  runCleanups();
  listen("off");
  // Ending by the same signal tells a shell to stop the script that ran us.
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
}
