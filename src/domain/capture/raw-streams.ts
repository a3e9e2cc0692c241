/** The streams of a wrapped command, for when the wrapper's own output is missing or cannot stand. */
import type { ArchiveReader } from "../../ports/archive-reader.ts";
import type { OutputFiles } from "../../ports/output-files.ts";
import type { CallKey, StreamName } from "../archive/model.ts";
import { createShortener } from "../summary/shorten.ts";
import type { Shortener } from "../summary/shortener.ts";
import type { Spooled } from "./call-record.ts";
import { endingOf, type Shortening, type Shown } from "./shorten-result.ts";
import type { ToolOutput } from "./tool-call.ts";

type RawStreams = Readonly<Record<StreamName, AsyncIterable<Uint8Array>>>;
type Texts = Readonly<Partial<Record<StreamName, string>>>;

const STREAMS = ["stdout", "stderr"] as const;
/** Unshortened, the two together are about what a host lets through. */
const TAIL_BYTES = 25 * 1024;
const SHELL_TEXT_CHARS = 200;

export interface Salvage {
  /** The result as it would have been without the wrapper. */
  readonly original: string;
  readonly shown?: Shown & { readonly streams: Texts };
}

/** The raw output behind a wrapper's summary. Undefined if the wrapper shortened nothing. */
export async function archivedText(
  reader: ArchiveReader,
  key: CallKey,
  notices: string,
): Promise<string | undefined> {
  try {
    const snapshots = reader.callByKey(key)?.snapshots ?? {};
    const [stdout, stderr] = STREAMS.map((name) => snapshots[`${name}/before`]);
    const isRaw = STREAMS.every(
      (name) => snapshots[`${name}/before`]?.digest === snapshots[`${name}/after`]?.digest,
    );
    if (!stdout || !stderr || isRaw) return undefined;
    return joined(await readTails({ stdout: reader.chunks(stdout), stderr: reader.chunks(stderr) }), notices);
  } finally {
    reader.close();
  }
}

export async function salvage(
  { stdout, stderr }: Spooled,
  files: OutputFiles,
  output: ToolOutput,
  shortening: Shortening | undefined,
): Promise<Salvage> {
  const shortener = shortening && createShortener(shortening.treatment, shortening.limits);
  const streams = { stdout: files.chunks(stdout.path), stderr: files.chunks(stderr.path) };
  const tails = await readTails(streams, shortener);
  // Whatever reached the host came from the shell around the wrapper.
  const notices = [output.text.slice(-SHELL_TEXT_CHARS).toWellFormed().trim(), output.notices]
    .join("\n")
    .trim();
  const original = joined(tails, notices);
  const shortened =
    shortening &&
    shortener?.finish({
      ...endingOf(shortening, output, Buffer.byteLength(original)),
      completeness: "complete",
      notices: "",
      reservedBytes: Buffer.byteLength(joined({ stdout: "-", stderr: "-" }, notices)),
    });
  if (shortened === undefined) return { original };
  const text = joined({ ...tails, ...shortened.texts }, notices);
  return { original, shown: { kind: shortened.kind, text, streams: shortened.texts } };
}

async function readTails(streams: RawStreams, shortener?: Shortener): Promise<Texts> {
  const tails: Partial<Record<StreamName, string>> = {};
  for (const name of STREAMS) {
    let tail = Buffer.alloc(0);
    let totalBytes = 0;
    for await (const chunk of streams[name]) {
      shortener?.write(name, chunk);
      tail = Buffer.concat([tail, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
      totalBytes += chunk.length;
    }
    if (totalBytes > tail.length) tail = tail.subarray(tail.subarray(0, -1).indexOf("\n") + 1);
    const omitted = totalBytes - tail.length;
    tails[name] =
      (omitted > 0 ? `[yarp: omitted the first ${omitted} bytes of ${name}]\n` : "") + tail.toString();
  }
  return tails;
}

function joined({ stdout = "", stderr = "" }: Texts, notices: string): string {
  const output = stdout + (stdout && stderr && !stdout.endsWith("\n") ? "\n" : "") + stderr;
  return [output, notices].filter(Boolean).join("\n\n");
}
