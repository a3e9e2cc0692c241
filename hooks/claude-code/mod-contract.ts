/** The field that the mod adds to a hook's input, to say that it can replace the text. */
export const MOD_FIELD = "yarp_mod";
/** Begins the `additionalContext` in which the hook hands the mod a replacement. */
export const REPLACEMENT_TAG = "yarp-replacement:";
/** Under the 10,000 characters of `additionalContext` that Claude Code passes on whole. */
export const MOST_REPLACEMENT_BYTES = 9500;
