/**
 * Keeps V8's young generation at its present size. A long walk holds next to nothing, but the generation
 * would grow all the same, and each zstd context in it is freed only when it is collected.
 */
export function stopNurseryGrowth(): void {
  process.getBuiltinModule("node:v8").setFlagsFromString("--semi-space-growth-factor=1");
}
