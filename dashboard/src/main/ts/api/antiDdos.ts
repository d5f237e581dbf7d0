import { type Big, read, rpc } from './restconf';

export interface Mitigation {
  id: string;
  service: string;
  kind: string;
  signature?: string;
  os?: string;
  treatment?: string;
  'rate-limit'?: number;
  collateral?: Big;
  reason?: string;
  state: string;
  expires?: string;
  dropped?: Big;
}

export interface Attack {
  id: string;
  service: string;
  kind: string;
  start?: string;
  mitigated?: string;
  end?: string;
  'peak-rate'?: Big;
  dropped?: Big;
  victim?: string[];
  mitigation?: Mitigation[];
}

export interface Service {
  name: string;
  condition?: string;
  'syn-rate'?: Big;
  'normal-rate'?: Big;
  threshold?: Big;
}

interface State {
  service: Service[];
  switch: { id: string; status?: string; error?: string }[];
  attack: Attack[];
}

export const antiDdos = {
  state: () => read<State>('oko-anti-ddos:anti-ddos-state'),
  mitigations: () => rpc<{ mitigation?: Mitigation[] }>('oko-anti-ddos:list-mitigations'),
  attacks: (input: Record<string, unknown>) =>
    rpc<{ total?: number; attack?: Attack[] }>('oko-anti-ddos:list-attacks', input),
  approve: (id: string) => rpc('oko-anti-ddos:approve-mitigation', { id }),
  withdraw: (id: string) => rpc('oko-anti-ddos:withdraw-mitigation', { id }),
  capture: (id: string) => rpc<{ pcap?: string }>('oko-anti-ddos:get-attack-capture', { id }),
};
