// What the page reads of the admin API. The Go package remote/admin explains each field.

/** RFC 3339. */
type Time = string;

export interface Page<T> {
  items: T[];
  next?: string;
}
export interface Kind {
  context: string;
  name: string;
}
export interface Ref {
  type: Kind;
  tenantId: string;
  id: string;
}

export interface Declared {
  name: string;
  kind: "saga" | "projection" | "timers";
}
export interface Service {
  name: string;
  partitions: number;
  aggregates: Kind[];
  subscriptions: Declared[];
  projections: { name: string; tables?: boolean; indexes: Index[] }[];
}
export interface Index {
  name: string;
  fields: { name: string; kind: "text" | "number" | "time" | "boolean" }[];
}
export interface Row {
  key: string;
  value: unknown;
}
export interface Member {
  node: string;
  self: boolean;
  partitions: number;
}
export interface Cluster {
  members: Member[];
  owners: number[];
  records: number[];
}

export interface Counts {
  committed: number;
  rejected: number;
  duplicate: number;
  failed: number;
  busy: number;
}
export interface Histogram {
  bounds: number[];
  counts: number[];
}
export interface NodeStats {
  node: string;
  unreachable?: string;
  started?: Time;
  time?: Time;
  commands: Counts;
  inFlight: number;
  latency: Histogram;
}
export interface Stats {
  nodes: NodeStats[];
  lost: LostNode[];
}
export interface LostNode {
  node: string;
  time: Time;
}

export interface Subscription extends Declared {
  lag: number;
  lagSeconds: number;
  rebuilding?: boolean;
  stalled?: string;
  parked: number;
  moreParked?: boolean;
}
export interface Parked {
  subscription: string;
  ref: Ref;
  version: number;
  held: number;
  code: string;
  reason: string;
  since: Time;
  nextRetry?: Time;
  failures?: number;
  lastFailure?: Time;
  awaits?: string;
  resuming?: boolean;
}
export type Filter = { subscription?: string; code?: string; aggregate?: string; tenant?: string; id?: string; search?: string };
export type Extent = Pick<Parked, "version" | "held">;
export type Selection = Filter & { refs?: Ref[]; all?: boolean; after?: string; allHeld?: boolean; shown?: Extent[] };
export interface Refusal {
  ref: Ref;
  reason: string;
}
export interface Changes {
  changed: number;
  refused: Refusal[];
  next?: string;
}

export interface Timer {
  ref: Ref;
  name: string;
  due: Time;
  version: number;
}
export interface Projection {
  name: string;
  served: number;
  latest: number;
  rebuilding: boolean;
  done: number;
  total: number;
  stalled?: string;
  outOfOrder?: boolean;
}

export interface Changed {
  ref: Ref;
  version: number;
  time: Time;
  command: string;
}
export interface Aggregate {
  ref: Ref;
  partition: number;
  node: string;
  version: number;
  owner?: string;
  firstTime?: Time;
  lastTime?: Time;
  state?: unknown;
  unreadable?: string;
  parked: Parked[];
  timers: Timer[];
  behind: string[];
}

/** One decided command, which Go calls a Record. */
export interface Decision {
  ref: Ref;
  outcome: "committed" | "rejected" | "unchanged";
  version: number;
  time: Time;
  command: string;
  commandId: string;
  requestId: string;
  origin: { operator?: { id: string }; correlationId?: string; causationId?: string };
  events: { name: string; data: unknown }[];
  rejection?: { code: string; message: string; details?: unknown };
  skips?: Skip[];
}
export interface Skip {
  subscription: string;
  code: string;
  reason: string;
  by: string;
  time: Time;
  commits: number;
  timer?: string;
}
export interface Skipped extends Skip {
  ref: Ref;
  version: number;
}
export interface Effect extends Decision {
  causeId?: string;
  parked: Parked[];
  caused: Effect[];
}
export interface Tree {
  correlationId: string;
  since?: Time;
  roots: Effect[];
  from: Time;
  until: Time;
  cutShort?: string;
  next?: string;
}

export interface Thing {
  sort: string;
  name: string;
}
export interface Build {
  number: number;
  id: string;
  accepted: Time;
  nodes: string[];
  lacks: (Thing & { reason: string; stranded: boolean })[];
}
export interface Builds {
  builds: Build[];
  retired: Thing[];
}

export interface Erasure {
  action: "forget" | "delete" | "delete-tenant";
  /** That of a tenant has no type and no id. */
  ref: Ref;
  stage: string;
  done?: number;
  total?: number;
  waitsFor?: { kind: string; name: string; why: string }[];
  requested: Time;
  completed?: Time;
}
