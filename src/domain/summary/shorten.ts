import type { SourceName } from "../archive/model.ts";
import type { OutputLimits } from "../config/config.ts";
import type { Shortener } from "./shortener.ts";
import type { Treatment } from "./treatment.ts";

const MARKER_BYTES = 220;

function capFor(treatment: Treatment, limits: OutputLimits): number {
  if (treatment.kind === "recovery") return 0;
  return treatment.kind === "file-view" ? limits.file_view_cap_bytes : limits.cap_bytes;
}

export function createShortener(treatment: Treatment, limits: OutputLimits): Shortener {
  const cap = capFor(treatment, limits);
  const sources = new Map<SourceName, { head: Buffer; tail: Buffer; bytes: number }>();
  return {
    write(name, chunk) {
      if (cap === 0) return;
      const { head, tail, bytes } = sources.get(name) ?? { head: Buffer.of(), tail: Buffer.of(), bytes: 0 };
      sources.set(name, {
        head: Buffer.concat([head, chunk.subarray(0, cap - head.length)]),
        tail: Buffer.concat([tail, chunk.subarray(-cap)]).subarray(-cap),
        bytes: bytes + chunk.length,
      });
    },
    finish({ ref, hostBytes, notices, reservedBytes = 0 }) {
      if (cap === 0 || hostBytes <= cap) return undefined;
      const room = (cap - reservedBytes - Buffer.byteLength(notices)) / sources.size - MARKER_BYTES;
      const half = Math.max(1, Math.floor(room / 2));
      const texts: Partial<Record<SourceName, string>> = {};
      for (const [name, { head, tail, bytes }] of sources) {
        if (bytes <= room) continue;
        const start = head.toString("utf8", 0, half).replaceAll("\ufffd", "");
        const end = tail.subarray(-half).toString().replaceAll("\ufffd", "");
        const omitted = bytes - Buffer.byteLength(start + end);
        const marker = `[yarp: ${omitted} bytes omitted; ref=${ref}; yarp search ${ref} 'pattern']`;
        texts[name] = `${start}\n${marker}\n${end}${notices && `\n${notices}`}`;
      }
      return { kind: treatment.kind === "file-view" ? "file-view" : "cap", texts };
    },
  };
}
