import type { Hooks, PluginInput, PluginOptions } from "./api.ts";

/** Everything that could fail to load is behind this import. */
export default async function yarp(input: PluginInput, options?: PluginOptions): Promise<Hooks> {
  try {
    const { plugin } = await import("./plugin.ts");
    return plugin(input, options);
  } catch (error) {
    console.error(`yarp: off until OpenCode restarts: ${String(error)}`);
    return {};
  }
}
