import type { WireFault } from "../observation.ts";
import { isModern } from "../wire/protocol.ts";

/** Local tools such as the Inspector are the pages that a server is likeliest to admit. */
const ORIGIN = "http://localhost:6274";
const WAIT_MS = 5000;

/** Sends the preflight that a browser would send. What it finds is advice, since other clients do not care. */
export async function corsFaults(url: string, revision: string, hasAuthorization: boolean): Promise<WireFault[]> {
  const needed = ["content-type", "mcp-protocol-version", ...(hasAuthorization ? ["authorization"] : [])];
  needed.push(...(isModern(revision) ? ["mcp-method", "mcp-name"] : ["mcp-session-id"]));
  const response = await fetch(url, {
    method: "OPTIONS",
    redirect: "manual",
    signal: AbortSignal.timeout(WAIT_MS),
    headers: {
      origin: ORIGIN,
      "access-control-request-method": "POST",
      "access-control-request-headers": needed.join(","),
    },
  }).catch(() => undefined);
  await response?.body?.cancel();
  const listed = response?.ok ? response.headers.get("access-control-allow-headers") : undefined;
  const allowed = listed?.toLowerCase().split(/\s*,\s*/) ?? [];
  const missing = needed.filter(
    (name) => !allowed.includes(name) && !(allowed.includes("*") && name !== "authorization"),
  );
  if (missing.length === 0) return [];
  return [
    {
      rule: "missing-cors",
      weight: "advice",
      message: listed
        ? `The CORS preflight does not allow ${missing.join(", ")}`
        : "The CORS preflight is not answered",
      effect: "Clients that run in a browser cannot connect. Other clients are not affected.",
      help: `If browsers must reach it, answer OPTIONS for their origins and allow ${needed.join(", ")}.`,
    },
  ];
}
