import { YarpError } from "../errors.ts";
import { START_MS } from "./limits.ts";
import { Link, type Route, shakeHands } from "./link.ts";
import type { BrokerStatus } from "./protocol.ts";

/** Asks a running broker, of any version, about itself. None is started. Throws if one does not answer. */
export function brokerStatus(route: Route): Promise<BrokerStatus | undefined> {
  return visit(route, "status");
}

/** Resolves once a running broker has closed its archive. Its clients, if any, will start another. */
export function stopBroker(route: Route): Promise<BrokerStatus | undefined> {
  return visit(route, "stop");
}

function visit(route: Route, purpose: "status" | "stop"): Promise<BrokerStatus | undefined> {
  let link: Link | undefined;

  async function ask(): Promise<BrokerStatus | undefined> {
    const connection = await route.transport.connect();
    if (connection === undefined) return undefined;
    link = new Link(connection);
    const reply = await shakeHands(link, route, { source: purpose, purpose, mayReplace: false });
    if (reply?.acknowledgement.ok === false) throw new YarpError("io", reply.acknowledgement.error);
    // A stopping broker hangs up last of all.
    if (purpose === "stop") await new Promise((resolve) => link?.exchange([], resolve));
    return reply?.status;
  }

  const late = Promise.withResolvers<never>();
  const cancel = route.clock.after(START_MS, () => {
    late.reject(new YarpError("io", `the archive broker did not answer within ${START_MS / 1000} s`));
  });
  return Promise.race([ask(), late.promise]).finally(() => {
    cancel();
    link?.close();
  });
}
