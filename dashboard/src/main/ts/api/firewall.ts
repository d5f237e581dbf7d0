import { type Big, read, readState, rpc } from './restconf';

export interface Ends {
  switch?: string;
  zone?: string;
  protocol?: string;
  source: string;
  'source-port'?: number;
  destination: string;
  'destination-port'?: number;
}

export interface Connection extends Ends {
  state?: string;
  rule?: string;
  bytes?: Big;
  'reply-bytes'?: Big;
}

export interface Denial extends Ends {
  time: string;
  reason?: string;
  rule?: string;
  enforced?: boolean;
}

export interface RuleHits {
  switch: string;
  name: string;
  action?: string;
  packets?: Big;
  bytes?: Big;
}

export interface FirewallSwitch {
  id: string;
  policy?: string;
  fingerprint?: string;
  status?: string;
  detail?: string;
  connections?: number;
  'max-connections'?: number;
  denied?: Big;
  alarm?: { type: string; zone: string; text?: string }[];
  'shadowed-rule'?: { name: string; 'shadowed-by'?: string[] }[];
}

export interface Ports {
  port?: number;
  operator?: 'eq' | 'neq' | 'lte' | 'gte';
  'lower-port'?: number;
  'upper-port'?: number;
}

export type Side = 'source' | 'destination';
type Ip = Partial<Record<`${Side}-ipv${4 | 6}-network`, string>> & { protocol?: number };
type Transport = Partial<Record<`${Side}-port`, Ports>>;

export interface Matches extends Partial<Record<`${Side}-set` | 'zone', string>> {
  ipv4?: Ip;
  ipv6?: Ip;
  tcp?: Transport;
  udp?: Transport;
  icmp?: { type?: number; code?: number };
  'ingress-port'?: number;
}

export interface Policy {
  name: string;
  'in-bulk'?: { node?: string }[];
  aces?: { ace?: { name: string; description?: string; matches?: Matches }[] };
}

export interface Gathered {
  'silent-node'?: string[];
  total?: number;
}

export interface PolicySummary {
  name: string;
  switch?: string[];
  deleted?: boolean;
  /** The newest. */
  revision?: number;
  'confirm-by'?: string;
  'fall-back-to'?: number;
}

export interface Revision {
  number: number;
  time: string;
  comment?: string;
}

export interface Verdict {
  verdict: 'allow' | 'deny';
  rule: string;
  zone: string;
  explanation: string;
}

type Input = Record<string, unknown>;

/** A plain read leaves out the rules of a policy if they are too many for one write. */
async function withRules(policy: Policy): Promise<Policy> {
  if (!policy['in-bulk']?.some((part) => part.node === 'aces')) {
    return policy;
  }
  return (await rpc<{ policy?: Policy[] }>('oko-firewall:get-policy', { policy: policy.name })).policy?.[0] ?? policy;
}

export const firewall = {
  state: () => readState<{ switch: FirewallSwitch[] }>('oko-firewall:firewall-state'),
  policies: async () =>
    Promise.all(((await read<{ policy: Policy[] }>('oko-firewall:firewall')).policy ?? []).map(withRules)),
  hits: (input: Input) => rpc<Gathered & { rule?: RuleHits[] }>('oko-firewall:list-rule-hits', input),
  connections: (input: Input) => rpc<Gathered & { connection?: Connection[] }>('oko-firewall:list-connections', input),
  denials: (input: Input) => rpc<Gathered & { denial?: Denial[] }>('oko-firewall:search-denials', input),
  summaries: () => rpc<{ policy?: PolicySummary[] }>('oko-firewall:list-policies'),
  verdict: (input: Input) => rpc<Verdict>('oko-firewall:get-verdict', input),
  revisions: (policy: string) => rpc<{ revision?: Revision[] }>('oko-firewall:list-revisions', { policy }),
  diff: (input: Input) => rpc<{ change?: string[] }>('oko-firewall:get-revision-diff', input),
  confirm: (policy: string, revision?: number) => rpc('oko-firewall:confirm-policy', { policy, revision }),
  rollBack: (policy: string, revision: number) => rpc('oko-firewall:rollback-policy', { policy, revision }),
};
