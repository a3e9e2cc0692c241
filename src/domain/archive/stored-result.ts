export type ContentBlock = { readonly type: "text"; readonly text: string } | { readonly type: "image" };

export type ShorteningKind = "summary" | "cap" | "file-view";

/**
 * The JSON of a result snapshot, the same for every host; a host's own fields sit beside these.
 * `before` holds what the host would have shown the model, `after` what the model was given.
 * Other writers may store any JSON, so readers must check the shape.
 */
export interface StoredResult {
  readonly content: readonly ContentBlock[];
  readonly isError: boolean;
  readonly exitCode?: number;
  /** The result went to a script, not to the model. */
  readonly nested?: true;
  /** Only in `after`, and only when YARP changed the text. */
  readonly shortening?: ShorteningKind;
}
