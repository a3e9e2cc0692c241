/** What `yarp config init` writes. Defaults stay commented out, so that they follow later releases. */
export const CONFIG_TEMPLATE = `# YARP's configuration. Each commented setting shows its default.
version = 1

[pruning]
# Summarise the output of known commands. The cap applies either way.
# enabled = true
# Where commands are wrapped in \`yarp run\`: "auto", "always" or "never".
# wrap = "auto"
# Commands that get no summary, such as "kubectl logs".
# exclude = []

[output]
# The most that the model sees of one result. 0 switches the cap off.
# cap_bytes = 5120
# The same for file views, by default cap_bytes. 0 leaves them exact.
# file_view_cap_bytes = 5120
# The most that \`yarp search\` and \`yarp read\` print.
# recovery_cap_bytes = 32768
# recovery_cap_lines = 1900

[archive]
# With no archive, nothing is shortened.
# enabled = true
# path = "~/.local/share/yarp/tool-calls.sqlite3"
# When a call cannot be archived: "continue" runs it untouched, "block" refuses it.
# on_failure = "continue"
# Commands and paths that are never stored, such as "psql" or ".env".
# exclude = []
# Delete calls after this many days. 0 keeps everything.
# keep_days = 0

[rules]
# Compiled rule packs. Relative paths start at this file's folder.
# packs = []
`;
