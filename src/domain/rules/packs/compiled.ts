// The `.yrp` file, version 1: a header, the pack's id, an index, and each rule as canonical JSON.
import { canonicalJson } from "../../archive/canonical-json.ts";
import type { PackFiles } from "../../../ports/pack-files.ts";
import { inFile, parseJson } from "../../json-input.ts";
import type { Pack } from "../rule-set.ts";
import type { Rule } from "../rule.ts";
import { checkedRule, checkPackId, invalid, MAX_RULE_BYTES, MAX_RULES } from "./validation.ts";

export const MAX_COMPILED_BYTES = 64 * 1024 * 1024;

const MAGIC = "YARPRUL\0";
const FORMAT_VERSION = 1;
const ENGINE = 2;
const HEADER_BYTES = 128;
const DIGEST_BYTES = 32;
/** Offsets in the header. */
const AT = {
  version: 8,
  oldestEngine: 10,
  newestEngine: 12,
  headerBytes: 16,
  idBytes: 20,
  rules: 24,
  programs: 28,
  indexBytes: 32,
  recordsBytes: 40,
  sourceDigest: 48,
  indexDigest: 80,
} as const;

type Hasher = Pick<PackFiles, "sha256">;

export function encodePack(pack: Pack, hasher: Hasher): Buffer {
  const records = pack.rules.map((rule) => Buffer.from(canonicalJson(rule)));
  return Buffer.concat([headOf(pack, records, [ENGINE, ENGINE], hasher), ...records]);
}

/** All that comes before the records. It follows from them, so reading checks it by building it again. */
function headOf(
  pack: Pack,
  records: readonly Buffer[],
  [oldest, newest]: readonly [number, number],
  hasher: Hasher,
): Buffer {
  const index = [integer(pack.rules.length, 4)];
  const rulesByProgram = new Map<string, number[]>();
  let offset = 0;
  for (const [number, { id, match }] of pack.rules.entries()) {
    const record = records[number] as Buffer;
    index.push(...text(id), integer(offset, 8), integer(record.length, 4), hasher.sha256(record));
    offset += record.length;
    for (const program of match.program) {
      if (rulesByProgram.get(program)?.push(number) === undefined) rulesByProgram.set(program, [number]);
    }
  }
  index.push(integer(rulesByProgram.size, 4));
  for (const [program, numbers] of [...rulesByProgram].toSorted(([one], [other]) =>
    Buffer.from(one).compare(Buffer.from(other)),
  )) {
    index.push(...text(program), integer(numbers.length, 4), ...numbers.map((number) => integer(number, 4)));
  }
  const head = Buffer.concat([Buffer.alloc(HEADER_BYTES), Buffer.from(pack.id), ...index]);
  head.write(MAGIC);
  head.writeUInt16LE(FORMAT_VERSION, AT.version);
  head.writeUInt16LE(oldest, AT.oldestEngine);
  head.writeUInt16LE(newest, AT.newestEngine);
  head.writeUInt32LE(HEADER_BYTES, AT.headerBytes);
  head.writeUInt32LE(pack.id.length, AT.idBytes);
  head.writeUInt32LE(pack.rules.length, AT.rules);
  head.writeUInt32LE(rulesByProgram.size, AT.programs);
  head.writeUInt32LE(head.length - HEADER_BYTES - pack.id.length, AT.indexBytes);
  head.writeUInt32LE(offset, AT.recordsBytes);
  head.write(pack.sourceDigest, AT.sourceDigest, "hex");
  hasher.sha256("yarp-rule-index-v1\0", head).copy(head, AT.indexDigest);
  return head;
}

export function integer(value: number, bytes: 2 | 4 | 8): Buffer {
  // From the shared pool: a large index is made of thousands of these.
  const buffer = Buffer.allocUnsafe(bytes).fill(0);
  buffer.writeUIntLE(value, 0, Math.min(bytes, 4));
  return buffer;
}

function text(value: string): Buffer[] {
  return [integer(Buffer.byteLength(value), 2), Buffer.from(value)];
}

export function decodePack(bytes: Uint8Array, hasher: Hasher): Pack {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (file.toString("latin1", 0, MAGIC.length) !== MAGIC) {
    throw invalid("it is not a compiled rule pack; make one with 'yarp rules compile'");
  }
  if (file.length < HEADER_BYTES) throw invalid("it ends inside its header");
  const version = file.readUInt16LE(AT.version);
  const engines = [file.readUInt16LE(AT.oldestEngine), file.readUInt16LE(AT.newestEngine)] as const;
  if (version !== FORMAT_VERSION || engines[0] > ENGINE || engines[1] < ENGINE) {
    throw invalid(
      `it has format ${version} for engines ${engines.join(" to ")}, not format ${FORMAT_VERSION} for engine ${ENGINE}; compile it again`,
    );
  }
  const indexStart = HEADER_BYTES + file.readUInt32LE(AT.idBytes);
  const recordsStart = indexStart + Number(file.readBigUInt64LE(AT.indexBytes));
  const length = recordsStart + Number(file.readBigUInt64LE(AT.recordsBytes));
  if (length !== file.length) throw invalid(`it has ${file.length} bytes, but its header says ${length}`);
  const id = file.toString("latin1", HEADER_BYTES, indexStart);
  checkPackId(id);
  const records = recordsOf(file.subarray(indexStart, recordsStart), file.subarray(recordsStart), hasher);
  const rules: Rule[] = records.map((record, at) =>
    inFile(`rule ${at + 1}`, () => checkedRule(parseJson(record))),
  );
  if (rules.some((rule, at) => rule.id <= (rules[at - 1]?.id ?? "")))
    throw invalid("its rules are repeated or out of order");
  const pack = {
    id,
    rules,
    sourceDigest: file.toString("hex", AT.sourceDigest, AT.sourceDigest + DIGEST_BYTES),
  };
  if (!headOf(pack, records, engines, hasher).equals(file.subarray(0, recordsStart))) {
    throw invalid("its header or index is damaged");
  }
  return pack;
}

function recordsOf(index: Buffer, all: Buffer, hasher: Hasher): Buffer[] {
  let [position, offset] = [0, 0];
  const take = (length: number): Buffer => {
    position += length;
    if (position > index.length) throw invalid("its index is cut short");
    return index.subarray(position - length, position);
  };
  const count = take(4).readUInt32LE();
  if (count < 1 || count > MAX_RULES) throw invalid(`it lists ${count} rules, not 1 to ${MAX_RULES}`);
  return Array.from({ length: count }, (_, at) => {
    // The id and the offset are checked with the rest of the head.
    take(take(2).readUInt16LE() + 8);
    const length = take(4).readUInt32LE();
    const record = all.subarray(offset, (offset += length));
    if (length > MAX_RULE_BYTES || !hasher.sha256(record).equals(take(DIGEST_BYTES))) {
      throw invalid(`rule ${at + 1} does not match its checksum`);
    }
    return record;
  });
}
