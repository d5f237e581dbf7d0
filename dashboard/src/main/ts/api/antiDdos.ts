import { type Big, create, ensure, readState, rpc } from './restconf';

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
  installed?: string;
  expires?: string;
  'decide-by'?: string;
  'unanswered-action'?: string;
  dropped?: Big;
  escalation?: { method: string; until?: string };
  announced?: boolean;
}

export interface Share {
  value: string;
  share?: Big;
}

export interface Attack {
  id: string;
  service: string;
  kind: string;
  start?: string;
  mitigated?: string;
  end?: string;
  direction?: string;
  vector?: { name: string }[];
  'peak-rate'?: Big;
  'peak-bit-rate'?: Big;
  'dropped-by'?: { name: string; packets?: Big }[];
  'top-source'?: Share[];
  'top-port'?: Share[];
  dropped?: Big;
  victim?: string[];
  mitigation?: Mitigation[];
}

export interface Service {
  name: string;
  condition?: string;
  unwatched?: boolean;
  'syn-rate'?: Big;
  'normal-rate'?: Big;
  threshold?: Big;
  'syn-cookies'?: boolean;
  traffic?: {
    'in-bit-rate'?: Big;
    'out-bit-rate'?: Big;
    'top-talker'?: { address: string; 'bit-rate'?: Big }[];
  };
}

interface State {
  service: Service[];
  switch: { id: string; status?: string; error?: string }[];
  attack: Attack[];
}

const CONFIG = 'oko-anti-ddos:anti-ddos';

export const antiDdos = {
  state: () => readState<State>('oko-anti-ddos:anti-ddos-state'),
  mitigations: () => rpc<{ mitigation?: Mitigation[] }>('oko-anti-ddos:list-mitigations'),
  attacks: (input: Record<string, unknown>) =>
    rpc<{ total?: number; attack?: Attack[] }>('oko-anti-ddos:list-attacks', input),
  protect: (service: object) => ensure(CONFIG).then(() => create(CONFIG, { 'oko-anti-ddos:service': [service] })),
  add: (input: Record<string, unknown>) => rpc<Mitigation>('oko-anti-ddos:add-mitigation', input),
  approve: (id: string) => rpc('oko-anti-ddos:approve-mitigation', { id }),
  withdraw: (id: string) => rpc('oko-anti-ddos:withdraw-mitigation', { id }),
  capture: (id: string) => rpc<{ pcap?: string }>('oko-anti-ddos:get-attack-capture', { id }),
};
