import { UserError } from "../../model/user-error.ts";

/** Neither check quotes what it refuses, since that may be a secret. */
export function checkedUrl(url: string): string {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !/^https?:$/.test(parsed.protocol)) throw new UserError("the URL must start with http:// or https://");
  if (parsed.username || parsed.password) throw new UserError("give credentials in a header, not in the URL");
  return url;
}

export function checkedHeaders(headers: Record<string, string>): Record<string, string> {
  try {
    new Headers(headers).has("accept");
    return headers;
  } catch {
    throw new UserError("a header has a character that HTTP does not allow");
  }
}
