import { archiveWriter, type Services } from "../../container.ts";
import type { MaintenanceOperation, Receipt } from "../../domain/archive/operations.ts";
import { YarpError } from "../../domain/errors.ts";

/** Long enough to rewrite a very large archive on a slow disk. */
const DEADLINE_MS = 3_600_000;

/** From this size, a pass over the whole file takes long enough to be announced. */
export const LARGE_ARCHIVE_BYTES = 32 * 1024 ** 2;

export const REWRITE_PAUSE =
  "agents' calls wait meanwhile, and after 2 s go on unarchived and unshortened, or as archive.on_failure says";

export async function sendMaintenance(services: Services, operation: MaintenanceOperation): Promise<Receipt> {
  const writer = services.get(archiveWriter);
  const acknowledgement = await writer.send(operation, DEADLINE_MS);
  await writer.close();
  if (!acknowledgement.ok) throw new YarpError("io", acknowledgement.error);
  return acknowledgement;
}
