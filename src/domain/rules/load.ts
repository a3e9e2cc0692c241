import type { PackFiles } from "../../ports/pack-files.ts";
import { messageOf } from "../errors.ts";
import { inFile } from "../json-input.ts";
import { decodePack, MAX_COMPILED_BYTES } from "./packs/compiled.ts";
import { invalid } from "./packs/validation.ts";
import type { LoadedPack, PackSources, RuleSet } from "./rule-set.ts";

const PROJECT_PACK = ".yarp/rules.yrp";
// It is read at the start of every session, in whatever repository was cloned.
const MAX_PROJECT_PACK_BYTES = 1024 * 1024;

export function loadRules(files: PackFiles, { packs, trustedProject, projectPacks }: PackSources): RuleSet {
  const loaded: LoadedPack[] = [];
  const add = (pack: LoadedPack): void => {
    const namesake = loaded.find(({ id }) => id === pack.id);
    if (namesake === undefined) loaded.push(pack);
    else if (namesake.compiledDigest !== pack.compiledDigest) {
      throw invalid(`rule pack ${pack.path}: its id '${pack.id}' is already used by ${namesake.path}`);
    }
  };
  try {
    for (const path of new Set(packs)) add(readPack(files, path));
    if (trustedProject === undefined) return { packs: loaded };
    for (const name of projectPacks ?? [PROJECT_PACK]) {
      const path = `${trustedProject}/${name}`;
      const pack = inFile(`rule pack ${path}`, () => {
        const bytes = files.readInside(trustedProject, name, MAX_PROJECT_PACK_BYTES);
        if (bytes === undefined && projectPacks) throw invalid("no such file");
        return bytes && packOf(files, bytes, path, "project");
      });
      if (pack) add(pack);
    }
    return { packs: loaded };
  } catch (error) {
    return { packs: [], refusal: messageOf(error) };
  }
}

/** One of the user's compiled packs. Throws with the file and the cause. */
export function readPack(files: PackFiles, path: string): LoadedPack {
  return inFile(`rule pack ${path}`, () => packOf(files, files.read(path, MAX_COMPILED_BYTES), path, "user"));
}

function packOf(files: PackFiles, bytes: Uint8Array, path: string, origin: LoadedPack["origin"]): LoadedPack {
  return { ...decodePack(bytes, files), path, origin, compiledDigest: files.sha256(bytes).toString("hex") };
}
