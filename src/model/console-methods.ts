/** The console methods whose output `console.error` reproduces. The others format, or keep state of their own. */
export const PLAIN_METHODS: readonly string[] = ["log", "info", "debug", "dirxml"];
