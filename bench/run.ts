// `yarp run` on a large log, against zstd and sha256sum.
// usage: node bench/run.ts [MEGABYTES...]
import { appendFileSync } from "node:fs";
import { sandbox, YARP } from "../test/support/sandbox.ts";
import {
  againstFirst,
  hasZstd,
  largeLog,
  logLines,
  medianTimes,
  memoryProbe,
  printTable,
  timeProcess,
} from "./support.ts";

const PIPELINES = 'cat "$0" | zstd -3 >/dev/null && cat "$0" | sha256sum';
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10, 100];

const box = sandbox();
try {
  const probe = memoryProbe(box);
  for (const megabytes of hasZstd() ? sizes : []) {
    const log = box.write("service.log", largeLog(megabytes * 1e6));
    const jobs = {
      "zstd -3, then sha256sum": () => timeProcess({ env: process.env }, ["sh", "-c", PIPELINES, log]),
      "yarp run -- cat": () => {
        // A payload that the archive already holds would not be stored again.
        appendFileSync(log, logLines(1));
        return timeProcess(box, [process.execPath, "-r", probe.script, YARP, "run", "--", "cat", log]);
      },
    };
    const rows = againstFirst(await medianTimes(3, jobs));
    rows["yarp run -- cat"]["peak MB"] = probe.peakMB();
    printTable(`${megabytes} MB of log text (target at 100 MB: 3x, 200 MB)`, rows);
  }
} finally {
  await box.dispose();
}
