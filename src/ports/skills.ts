/** Instructions for a model that ship with YARP. */
export interface Skill {
  readonly name: string;
  /** By their paths within the skill's folder, sorted. `SKILL.md` is among them. */
  readonly files: ReadonlyMap<string, string>;
}
