import type { Skill } from "../../ports/skills.ts";

const BLOCK_BYTES = 512;

export function instructionsOf(skill: Skill): string {
  return skill.files.get("SKILL.md") ?? "";
}

export function descriptionOf(skill: Skill): string {
  return /^description: *(.*)$/m.exec(instructionsOf(skill))?.[1] ?? "";
}

/** The skill's folder as a ustar archive, with no time or owner in it, so that it is the same everywhere. */
export function tarOf({ name, files }: Skill): Uint8Array {
  const entries = [...files].flatMap(([path, text]) => {
    const content = Buffer.from(text);
    const padding = Buffer.alloc((BLOCK_BYTES - (content.length % BLOCK_BYTES)) % BLOCK_BYTES);
    return [header(`${name}/${path}`, content.length), content, padding];
  });
  return Buffer.concat([header(`${name}/`, 0), ...entries, Buffer.alloc(2 * BLOCK_BYTES)]);
}

function header(path: string, size: number): Uint8Array {
  const block = Buffer.alloc(BLOCK_BYTES);
  const octal = (value: number, width: number): string => `${value.toString(8).padStart(width - 1, "0")}\0`;
  const isFolder = path.endsWith("/");
  const [mode, owner, time] = [octal(isFolder ? 0o755 : 0o644, 8), octal(0, 8), octal(0, 12)];
  const blankChecksum = " ".repeat(8);
  block.write(path, 0, 100);
  block.write([mode, owner, owner, octal(size, 12), time, blankChecksum, isFolder ? "5" : "0"].join(""), 100);
  block.write("ustar\x0000", 257);
  block.write(
    octal(
      block.reduce((sum, byte) => sum + byte),
      7,
    ),
    148,
  );
  return block;
}
