// A source pack: a folder with `pack.json` and one file for each rule.
import type { PackFiles } from "../../../ports/pack-files.ts";
import { inFile, parseJson } from "../../json-input.ts";
import { checked } from "../../validation.ts";
import type { Pack } from "../rule-set.ts";
import type { Rule } from "../rule.ts";
import { integer } from "./compiled.ts";
import { validate } from "./manifest.validator.cjs";
import { checkedRule, checkPackId, invalid, MAX_RULE_BYTES, withoutDefaults } from "./validation.ts";

const MANIFEST = "pack.json";
const MAX_SOURCE_BYTES = 32 * 1024 * 1024;

export function readSourcePack(files: PackFiles, folder: string): Pack {
  const digested: (Uint8Array | string)[] = ["yarp-rule-source-v1\0"];
  let total = 0;
  const read = <T>(name: string, check: (json: unknown) => T): T =>
    inFile(`${folder.replace(/\/$/, "")}/${name}`, () => {
      const bytes = files.readInside(folder, name, MAX_RULE_BYTES);
      if (bytes === undefined) throw invalid("no such file");
      total += bytes.length;
      if (total > MAX_SOURCE_BYTES) throw invalid(`with it the pack's files pass ${MAX_SOURCE_BYTES} bytes`);
      digested.push(integer(Buffer.byteLength(name), 8), name, integer(bytes.length, 8), bytes);
      const json = parseJson(bytes);
      refuseRepeatedKeys(new TextDecoder().decode(bytes));
      return check(json);
    });

  const manifest = read(MANIFEST, (json) => {
    const valid = checked(validate, json);
    checkPackId(valid.id);
    for (const path of valid.rules) checkRulePath(path);
    return valid;
  });
  const fileOfRule = new Map<string, string>();
  const rules = manifest.rules.map((path) =>
    read(path, (json): Rule => {
      const rule = withoutDefaults(checkedRule(json));
      if (fileOfRule.has(rule.id))
        throw invalid(`id '${rule.id}' is already used by ${fileOfRule.get(rule.id)}`);
      fileOfRule.set(rule.id, path);
      return rule;
    }),
  );
  return {
    id: manifest.id,
    sourceDigest: files.sha256(...digested).toString("hex"),
    rules: rules.toSorted((one, other) => (one.id < other.id ? -1 : 1)),
  };
}

function checkRulePath(path: string): void {
  if (/[\\\0]/.test(path) || path.split("/").some((name) => name === "" || name === "..")) {
    throw invalid(`rules lists '${path}', which is not a relative path inside the pack`);
  }
}

/** `JSON.parse` keeps the last of two equal keys in silence. The text is known to be valid. */
function refuseRepeatedKeys(text: string): void {
  const open: Set<string>[] = [];
  for (const [token, string, colon] of text.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g)) {
    if (token === "{") open.push(new Set());
    if (token === "}") open.pop();
    if (string === undefined || colon === undefined) continue;
    const key = JSON.parse(string) as string;
    if (open.at(-1)?.has(key)) throw invalid(`the key '${key}' is given twice`);
    open.at(-1)?.add(key);
  }
}
