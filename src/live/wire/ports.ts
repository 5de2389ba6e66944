import { connect } from "node:net";

/** Whether something listens at an address. */
export function accepts({ hostname, port, protocol }: URL): Promise<boolean> {
  return new Promise((resolve) => {
    const host = hostname.replace(/^\[|\]$/g, "");
    const socket = connect({ host, port: Number(port) || (protocol === "https:" ? 443 : 80), timeout: 1000 });
    const settle = (open: boolean) => (): void => {
      socket.destroy();
      resolve(open);
    };
    socket.on("connect", settle(true)).on("error", settle(false)).on("timeout", settle(false));
  });
}

/** Only an address of this machine counts. Elsewhere, what listens is more likely a proxy in front of the server. */
export async function isTaken(url: URL): Promise<boolean> {
  return ["localhost", "127.0.0.1", "[::1]"].includes(url.hostname) && (await accepts(url));
}
