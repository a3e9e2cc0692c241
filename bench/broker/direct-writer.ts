// usage: direct-writer.ts ARCHIVE
// The baseline: a direct writer that takes ingest frames, as `archive ingest` of YARP 0.2.1 does.
import { readSync, writeSync } from "node:fs";
import { FrameReader } from "../../src/domain/broker/frames.ts";
import { directWriter } from "./direct.ts";

const writer = directWriter(process.argv[2]);
const [frames, buffer] = [new FrameReader(), Buffer.alloc(2 ** 17)];

for (let bytes; (bytes = readSync(0, buffer)) > 0;) {
  frames.push(buffer.subarray(0, bytes));
  for (let frame; (frame = frames.next(2 ** 28));)
    writeSync(1, `${JSON.stringify(writer.send(JSON.parse(frame)))}\n`);
}
