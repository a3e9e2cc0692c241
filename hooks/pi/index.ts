import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

/** Pi exits if an extension fails to load, so everything that could fail is behind this import. */
export default async function yarp(pi: ExtensionAPI): Promise<void> {
  try {
    const { register } = await import("./extension.ts");
    register(pi);
  } catch (error) {
    console.error(`yarp: off for this session: ${String(error)}`);
  }
}
