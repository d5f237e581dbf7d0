import { type Big, ensure, read, readState, rpc } from './restconf';

export type Limit = 'sender' | 'network' | 'receiver' | 'unknown';
export const LIMITS: Limit[] = ['sender', 'network', 'receiver', 'unknown'];
export type Shares = Partial<Record<`${Limit}-percent`, number>>;

export interface Sample {
  time: string;
  'duration-ms': number;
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
  | 'retransmissions' | 'fast-retransmissions' | 'timeout-retransmissions' | 'spurious-retransmissions'
  | 'reordered' | 'duplicate-acks' | 'zero-windows', number>>;

export interface Flow extends Shares, Counts {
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

export interface Flows {
  total?: number;
  incomplete?: string;
  flow?: Flow[];
}

export interface Overview extends Flows, Partial<Record<`slow-by-${Limit}`, number>> {
  enabled?: boolean;
  'live-flows'?: number;
  'slow-flows'?: number;
  'slow-below-kbps'?: number;
}

export interface Rollup extends Shares {
  name: string;
  flows?: number;
  'slow-flows'?: number;
  'slow-ms'?: Big;
  limit: Limit;
  bytes?: Big;
  retransmissions?: Big;
  'rtt-us'?: number;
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
  flow: (id: string) => rpc<{ flow: Flow; sample?: Sample[] }>('oko-dapper:get-flow', { id }),
  rollups: (input: Input) =>
    rpc<{ total?: number; incomplete?: string; rollup?: Rollup[] }>('oko-dapper:list-rollups', input),
  export: (input: Input) => rpc<{ content?: string; incomplete?: string }>('oko-dapper:get-export', input),
  diagnose: (capture: string) => rpc<Flows & { frames?: Big }>('oko-dapper:get-capture-diagnosis', { capture }),
  track: (address: string, minutes: number) => rpc('oko-dapper:track-address', { address, minutes }),
  /** The config is read only if it exists, because a browser logs each refusal. */
  tracked: async (): Promise<Tracked[]> => (await dapper.overview()).enabled
    ? (await read<{ tracked: Tracked[] }>('oko-dapper:dapper')).tracked ?? [] : [],
};
