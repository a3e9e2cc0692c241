import { archiveReader, type Services } from "../../container.ts";
import type { CallKey } from "../../domain/archive/model.ts";

/** In a file of its own, so that only a run that joins a call loads the archive's reader. */
export function refOf(key: CallKey, services: Services): string | undefined {
  const reader = services.get(archiveReader);
  try {
    return reader.callByKey(key)?.ref;
  } finally {
    reader.close();
  }
}
