// Compiles each `NAME.schema.ts` (exporting `schema` and the type `Valid`) to `NAME.validator.cjs`,
// because compiling with ajv at run time costs more than a whole tool call.
import { readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { Ajv } from "ajv";
import standalone from "ajv/dist/standalone/index.js";

const SUFFIX = ".schema.ts";

for (const folder of ["src", "hooks"].map((name) => join(import.meta.dirname, "..", name))) {
  for (const file of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    if (!file.endsWith(SUFFIX)) continue;
    const { schema } = (await import(pathToFileURL(join(folder, file)).href)) as { schema: object };
    const ajv = new Ajv({ strict: true, allowUnionTypes: true, discriminator: true, code: { source: true } });
    ajv.addSchema(schema, "root");
    const stem = join(folder, file.slice(0, -SUFFIX.length));
    writeFileSync(`${stem}.validator.cjs`, standalone.default(ajv, { validate: "root" }));
    writeFileSync(
      `${stem}.validator.d.cts`,
      `export declare const validate: import("ajv").ValidateFunction<import("./${basename(file)}").Valid>;\n`,
    );
  }
}
