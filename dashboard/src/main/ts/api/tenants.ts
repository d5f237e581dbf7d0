import type { Limit } from './dapper';
import { type Big, rpc } from './restconf';

export interface Standing {
  id: string;
  status: string;
  reason?: string;
  'not-enforced'?: string[];
  'cpu-percent'?: Big;
  usage?: Record<'packets' | 'over-share' | 'sent-bytes' | 'over-send-rate' | 'out-of-bounds', Big>;
}

export interface Quota {
  name: string;
  limit: Big;
  used?: Big;
}

export interface Account {
  name: string;
  prefix?: string[];
  vlan?: number[];
  port?: string[];
  'absent-port'?: string[];
  quota: Quota[];
  switch?: Standing[];
  incomplete?: boolean;
}

export interface Program {
  name: string;
  direction: string;
  'on-match': string;
  instructions: Big;
  'map-bytes': Big;
  matched?: Big;
  map?: { name: string }[];
}

export interface Rule {
  name: string;
  direction: string;
  action: string;
  protocol?: string;
  source?: string;
  destination?: string;
  'source-port'?: string;
  'destination-port'?: string;
  opening?: boolean;
  matched?: Big;
}

export interface Attack {
  direction: string;
  start: string;
  mitigated?: string;
  end?: string;
  address?: string[];
  shared?: boolean;
  vector?: string[];
  'peak-rate'?: Big;
  dropped?: Big;
}

export interface Denial {
  time: string;
  protocol: string;
  source: string;
  'source-port'?: number;
  destination: string;
  'destination-port'?: number;
  reason: string;
  enforced: boolean;
}

export interface SlowConnection {
  src: string;
  sport: number;
  dst: string;
  dport: number;
  'first-seen': string;
  verdict: Limit;
  'verdict-evidence'?: string;
  'slow-ms': Big;
  'goodput-bps': Big;
}

interface Noted {
  note?: string;
}

/** The calls of one tenant go one after another, as a busy controller gives it few places. */
export const tenants = {
  all: () => rpc<{ tenant?: Account[] }>('oko-tenants:list-tenants'),
  holdings: async (tenant: string) => ({
    account: await rpc<Account>('oko-tenant:get-usage', { tenant }),
    programs: await rpc<{ program?: Program[] }>('oko-tenant:list-programs', { tenant }),
    rules: await rpc<{ rule?: Rule[]; 'forged-sources'?: Big }>('oko-tenant:list-rules', { tenant }),
  }),
  history: async (search: { tenant: string; from: string; limit: number }) => ({
    attacks: await rpc<Noted & { attack?: Attack[] }>('oko-tenant:list-attacks', search),
    denials: await rpc<Noted & { denial?: Denial[] }>('oko-tenant:list-denials', search),
    slow: await rpc<Noted & { connection?: SlowConnection[] }>('oko-tenant:list-slow-connections', search),
  }),
};
