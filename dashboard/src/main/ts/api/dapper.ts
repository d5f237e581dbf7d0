import { type Big, ensure, readState, rpc } from './restconf';

export type Limit = 'sender' | 'network' | 'receiver' | 'unknown';
export const LIMITS: Limit[] = ['sender', 'network', 'receiver', 'unknown'];
export type Shares = Partial<Record<`${Limit}-percent`, number>>;

/** The time that a figure is about. */
export type Scope = 'now' | 'period' | 'lifetime';

export interface Sample {
  start: string;
  time: string;
  'after-gap'?: boolean;
  limit: Limit;
  cause?: string;
  'flight-bytes'?: number;
  'congestion-window-bytes'?: number;
  'receive-window-bytes'?: number;
  'rtt-us'?: number;
  'goodput-bps'?: Big;
  retransmissions?: number;
  'zero-windows'?: number;
}

type Counts = Partial<Record<
  'rtt-us' | 'sender-side-rtt-us' | 'receiver-side-rtt-us' | 'reaction-us' | 'mss' | 'window-scale' | 'vlan'
  | 'inner-vlan' | 'copies' | 'lifetime-retransmissions'
  | 'retransmissions' | 'fast-retransmissions' | 'timeout-retransmissions' | 'spurious-retransmissions'
  | 'reordered' | 'duplicate-acks' | 'zero-windows', number>>;

export type Phase = 'connecting' | 'server-wait' | 'transfer' | 'client-wait';

/** An absent end is the sender or the receiver. */
export interface Leg {
  from?: string;
  to?: string;
  'rtt-us'?: number;
  'queueing-us'?: number;
  'lost-segments'?: number;
}

export interface Flow extends Shares, Counts, Partial<Record<`${Phase}-us`, Big>> {
  id: string;
  switch?: string;
  src: string;
  sport: number;
  dst: string;
  dport: number;
  'sender-is-server'?: boolean;
  live?: boolean;
  'full-tracking'?: boolean;
  'first-seen'?: string;
  'last-seen'?: string;
  opening?: 'open' | 'no-answer' | 'refused' | 'denied';
  verdict: Limit;
  'verdict-cause'?: string;
  'verdict-evidence'?: string;
  'verdict-of': Scope;
  'figures-of': Scope;
  leg?: Leg[];
  where?: string;
  'acks-switch'?: string;
  'lifetime-bytes'?: Big;
  limit: Limit;
  evidence?: string;
  'current-limit'?: Limit;
  'current-evidence'?: string;
  'slow-ms'?: Big;
  bytes?: Big;
  'goodput-bps'?: Big;
  'current-goodput-bps'?: Big;
  sample?: Sample[];
}

/** What an answer about a period may lack. */
export interface Recorded {
  incomplete?: string;
  'nothing-recorded'?: boolean;
  'not-recorded'?: { from?: string; to: string }[];
}

export interface Flows extends Recorded {
  total?: number;
  flow?: Flow[];
}

export interface Overview extends Flows, Partial<Record<`slow-by-${Limit}`, number>> {
  enabled?: boolean;
  'live-flows'?: number;
  'slow-flows'?: number;
  'slow-unexplained'?: number;
  'unopened-flows'?: number;
  'slow-below-kbps'?: number;
  tracked?: Tracked[];
}

export interface Rollup extends Shares {
  name: string;
  flows?: number;
  'slow-flows'?: number;
  'slow-ms'?: Big;
  verdict: Limit;
  bytes?: Big;
  retransmissions?: Big;
  'rtt-us'?: number;
}

export interface Diagnosed extends Flows {
  frames?: Big;
  'skipped-frames'?: Big;
  'mended-frames'?: Big;
  note?: { reason: string; text: string }[];
}

export type Measure = 'server-wait' | 'rtt';
export const PERCENTILES = [50, 90, 99] as const;
export type Percentiles = Partial<Record<`${Measure}-p${typeof PERCENTILES[number]}-us` | 'answers', Big>>;

export interface ServiceTimes extends Percentiles {
  name: string;
  step?: (Percentiles & { start: string })[];
}

export interface Services extends Recorded {
  from: string;
  to: string;
  'step-seconds': number;
  service?: ServiceTimes[];
}

export interface DapperSwitch {
  id: string;
  status?: string;
  reason?: string;
}

export interface Tracked {
  address: string;
  until?: string;
}

type Input = Record<string, unknown>;

export const MAX_CAPTURE_BYTES = 12 << 20;

export const dapper = {
  overview: () => rpc<Overview>('oko-dapper:get-overview'),
  state: () => readState<{ switch: DapperSwitch[] }>('oko-dapper:dapper-state'),
  enable: () => ensure('oko-dapper:dapper'),
  flows: (input: Input) => rpc<Flows>('oko-dapper:list-flows', input),
  flow: (input: Input) => rpc<{ flow: Flow; sample?: Sample[] }>('oko-dapper:get-flow', input),
  services: (input: Input) => rpc<Services>('oko-dapper:list-services', input),
  report: (input: Input) => rpc<{ content: string; 'file-name': string }>('oko-dapper:get-report', input),
  rollups: (input: Input) => rpc<Recorded & { total?: number; rollup?: Rollup[] }>('oko-dapper:list-rollups', input),
  export: (input: Input) => rpc<{ content?: string; incomplete?: string }>('oko-dapper:get-export', input),
  diagnose: (capture: string) => rpc<Diagnosed>('oko-dapper:get-capture-diagnosis', { capture }),
  track: (address: string, minutes: number) => rpc('oko-dapper:track-address', { address, minutes }),
};
