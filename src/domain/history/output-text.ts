/** Stored bytes as text for a person, in flat memory. */
import { printableText } from "../recovery/excerpt.ts";
import { BlockSplitter } from "../recovery/line-blocks.ts";
import { stripAnsi } from "../text/control-codes.ts";
import type { Chunks } from "./original.ts";

/** The text in pieces that end where a line does, but for lines too long to hold. Nothing is given twice. */
async function* texts(chunks: Chunks): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const ready: string[] = [];
  let given = 0;
  const splitter = new BlockSplitter(({ bytes, offset }) => {
    ready.push(decoder.decode(bytes.subarray(given - offset), { stream: true }));
    given = offset + bytes.length;
  });
  for await (const chunk of chunks) {
    splitter.write(chunk);
    yield* ready.splice(0);
  }
  splitter.end();
  yield ready.join("") + decoder.decode();
}

export async function* printableChunks(chunks: Chunks): AsyncGenerator<string> {
  for await (const text of texts(chunks)) yield printableText(text);
}

/** Batches of lines, without colours and line endings. Of a line too long to hold, only the beginning. */
export async function* plainLines(chunks: Chunks): AsyncGenerator<string[]> {
  let midLine = false;
  for await (const text of texts(chunks)) {
    if (text === "") continue;
    const lines = stripAnsi(text).split(/\r?\n/);
    yield lines.slice(Number(midLine), text.endsWith("\n") ? -1 : undefined);
    midLine = !text.endsWith("\n");
  }
}
