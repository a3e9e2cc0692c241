import type { ArchivedCall, ArchiveReader, CallFilter, Snapshot } from "../../ports/archive-reader.ts";
import type { Config } from "../config/config.ts";
import { type Advice, adviceFor } from "./advice.ts";
import { effectOf } from "./past-call.ts";
import { type Savings, SavingsLedger } from "./savings.ts";
import { jsonAt } from "./stored-json.ts";
import { readEach, type WalkObserver } from "./walk.ts";

export interface Report extends Savings {
  /** The limit on calls was reached, so older ones are not counted. */
  readonly leavesOutOlderCalls: boolean;
  readonly estimatedTokensSaved: number;
  readonly advice: readonly Advice[];
}

export interface ReportScope {
  readonly filter: CallFilter;
  /** The latest so many calls count. */
  readonly limit: number;
}

export const BYTES_PER_TOKEN = 4;
/** Half of all calls, and the largest inputs, are to these tools. They run no command, so those stay unread. */
const FILE_TOOL = /^(?:read|write|edit|grep|glob)$/i;

const inputOf = ({ toolName, snapshots }: ArchivedCall): Snapshot | undefined =>
  FILE_TOOL.test(toolName) ? undefined : snapshots["input/before"];

function reportedSnapshots(call: ArchivedCall): (Snapshot | undefined)[] {
  return [inputOf(call), call.snapshots["result/before"], call.snapshots["result/after"]];
}

export async function reportOn(
  reader: ArchiveReader,
  { filter, limit }: ReportScope,
  config: Config,
  observer: WalkObserver,
): Promise<Report> {
  const entries = readEach(
    reader,
    reader.calls(filter, "newest-first", reportedSnapshots),
    observer,
    async (call) => ({
      input: jsonAt(reader, inputOf(call)),
      effect: await effectOf(reader, call),
    }),
  );
  const ledger = new SavingsLedger();
  let calls = 0;
  for await (const { effect, input } of entries) {
    if (++calls > limit) break;
    ledger.add(effect, input);
  }
  const savings = ledger.finish();
  return {
    ...savings,
    leavesOutOlderCalls: calls > limit,
    estimatedTokensSaved: Math.trunc(savings.total.bytesSaved / BYTES_PER_TOKEN),
    advice: adviceFor(savings, config),
  };
}
