// usage: library-client.ts ROOT WORKLOAD CLIENT REQUESTS [ARCHIVE]
// An agent with the client library, or with a direct writer of ARCHIVE in its own process.
// It reports when it is connected, and runs when told to.
import { once } from "node:events";
import { installationAt } from "../../src/adapters/process/installation.ts";
import { archiveWriter, createContainer, installation } from "../../src/container.ts";
import { directWriter } from "./direct.ts";
import { operationsOf, timeEach } from "./workload.ts";

const [root, workload, client, requests, archive] = process.argv.slice(2);
const writer = archive
  ? directWriter(archive)
  : createContainer().replace(installation, installationAt(root)).get(archiveWriter);
const send = async (operation) => (await writer.send(operation, 30_000)).ok;
// Made beforehand, as the frames of the other clients are.
const [first, ...operations] = Array.from(operationsOf(workload, Number(client), Number(requests)));

await send(first);
process.send("ready");
await once(process, "message");
process.send(await timeEach(operations, send));
await once(process, "disconnect");
