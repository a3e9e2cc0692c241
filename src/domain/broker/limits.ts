const MIB = 1024 ** 2;

export const MAX_FRAME_BYTES = 256 * MIB;
/** A handshake, an envelope or a reply. */
export const MAX_MESSAGE_BYTES = 16 * 1024;
export const MAX_DEADLINE_MS = 24 * 3_600_000;
/** From a client's first attempt to connect until the handshake. */
export const START_MS = 5000;
/** A starting broker gives up on a lock before its client gives up on it, so that the reason is heard. */
export const LOCK_WAIT_MS = 4000;

export interface BrokerLimits {
  readonly clients: number;
  readonly admittedRequests: number;
  /** A request up to this size is read whole before it is admitted. */
  readonly smallRequestBytes: number;
  /** For all larger requests together. */
  readonly admittedBytes: number;
  /** How long a large request may stop arriving while another needs its room. */
  readonly stallMs: number;
  /** A larger request is parsed and prepared outside the broker. */
  readonly inlineRequestBytes: number;
  readonly rememberedSources: number;
  readonly batchRequests: number;
  readonly batchBytes: number;
  readonly idleMs: number;
}

export const BROKER_LIMITS: BrokerLimits = {
  clients: 1024,
  admittedRequests: 256,
  smallRequestBytes: MIB / 4,
  admittedBytes: MAX_FRAME_BYTES,
  stallMs: 250,
  inlineRequestBytes: 8 * MIB,
  rememberedSources: 4096,
  batchRequests: 32,
  batchBytes: 8 * MIB,
  idleMs: 60_000,
};
