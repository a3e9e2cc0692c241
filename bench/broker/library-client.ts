// usage: library-client.ts ROOT WORKLOAD CLIENT REQUESTS
// An agent with the client library. It reports when it is connected, and runs when told to.
import { once } from "node:events";
import { installationAt } from "../../src/adapters/process/installation.ts";
import { archiveWriter, createContainer, installation } from "../../src/container.ts";
import { operationsOf, timeEach } from "./workload.ts";

const [root, workload, client, requests] = process.argv.slice(2);
const writer = createContainer().replace(installation, installationAt(root)).get(archiveWriter);
const send = async (operation) => (await writer.send(operation, 30_000)).ok;
const operations = operationsOf(workload, Number(client), Number(requests));

await send(operations.next().value);
process.send("ready");
await once(process, "message");
process.send(await timeEach(operations, send));
await once(process, "disconnect");
