const IO_FREE_LIBRARIES = "node_modules/(unbash|re2js|ajv)/";

const rule = (name, from, to) => ({ name, severity: "error", from, to });

module.exports = {
  forbidden: [
    rule("no-cycles", {}, { circular: true }),
    rule("imports-resolve", {}, { couldNotResolve: true }),
    rule(
      "core-is-pure",
      { path: "^src/(domain|ports)/" },
      { pathNot: ["^src/(domain|ports)/", IO_FREE_LIBRARIES] },
    ),
    rule(
      "adapters-face-inward",
      { path: "^src/adapters/" },
      { path: "^(src/(commands|container)|hooks|bin)" },
    ),
    rule("adapters-come-from-the-container", { path: "^src/commands/" }, { path: "^src/adapters/" }),
    rule(
      "commands-do-no-io",
      { path: "^src/commands/" },
      { dependencyTypes: ["core"], pathNot: "^(node:)?(util|path)$" },
    ),
    rule("hooks-only-translate", { path: "^hooks/" }, { path: "^src/(adapters|commands)/" }),
    rule(
      "one-composition-root",
      { pathNot: "^src/container\\.ts$" },
      { path: "node_modules/(tsyringe|reflect-metadata)/" },
    ),
    rule("oclif-stays-in-the-launcher", { pathNot: "^bin/" }, { path: "node_modules/@oclif/" }),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["import", "require", "node", "default", "types"],
    },
  },
};
