import { type Big, read, rpc } from './restconf';

export interface Ends {
  switch?: string;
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
  status?: string;
  detail?: string;
  connections?: number;
  'max-connections'?: number;
  denied?: Big;
  alarm?: { type: string; zone: string; text?: string }[];
  'shadowed-rule'?: { name: string; 'shadowed-by'?: string[] }[];
}

type Input = Record<string, unknown>;

export const firewall = {
  state: () => read<{ switch: FirewallSwitch[] }>('oko-firewall:firewall-state'),
  hits: (input: Input) => rpc<{ rule?: RuleHits[] }>('oko-firewall:list-rule-hits', input),
  connections: (input: Input) =>
    rpc<{ total?: number; connection?: Connection[] }>('oko-firewall:list-connections', input),
  denials: (input: Input) => rpc<{ total?: number; denial?: Denial[] }>('oko-firewall:search-denials', input),
};
