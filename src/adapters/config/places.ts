import { dirname, isAbsolute, join, resolve } from "node:path";
import type { Places } from "../../domain/config/document.ts";
import { YarpError } from "../../domain/errors.ts";
import type { Environment } from "../../ports/environment.ts";

type Variables = Environment["variables"];

function folderIn(variables: Variables, name: string): string {
  const folder = variables[name] ?? "";
  if (isAbsolute(folder)) return folder;
  throw new YarpError(
    "config",
    folder === "" ? `${name} is not set` : `${name} must be an absolute path, not '${folder}'`,
  );
}

/** An XDG base directory, such as `XDG_CONFIG_HOME`, or its usual place below the home. */
export function baseFolder(variables: Variables, name: string, belowHome: string): string {
  return variables[name] ? folderIn(variables, name) : join(folderIn(variables, "HOME"), belowHome);
}

export function configPath(variables: Variables): string {
  return join(baseFolder(variables, "XDG_CONFIG_HOME", ".config"), "yarp/config.toml");
}

export function placesFor(variables: Variables): Places {
  return {
    defaultArchive: () =>
      join(baseFolder(variables, "XDG_DATA_HOME", ".local/share"), "yarp/tool-calls.sqlite3"),
    absolute: (path) =>
      path.startsWith("~/")
        ? join(folderIn(variables, "HOME"), path.slice(2))
        : resolve(dirname(configPath(variables)), path),
  };
}
