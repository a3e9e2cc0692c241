import { archiveReader, createContainer, environment } from "../../src/container.ts";

/** Every call in a sandbox's archive by the host's id, with `text(snapshot)` and `json(snapshot)`. */
export function archivedCalls(box) {
  const services = createContainer().replace(environment, {
    variables: box.env,
    workingDirectory: box.project,
  });
  const reader = services.get(archiveReader);
  try {
    return Object.fromEntries(
      [...reader.calls({}, "oldest-first")].map((call) => {
        const entries = Object.entries(call.snapshots);
        const texts = Object.fromEntries(
          entries.map(([name, at]) => [name, Buffer.from(reader.bytes(at)).toString()]),
        );
        return [
          call.sourceCallId,
          { ...call, text: (name) => texts[name], json: (name) => JSON.parse(texts[name]) },
        ];
      }),
    );
  } finally {
    reader.close();
  }
}
