import { type Big, rpc } from './restconf';

export interface MapInfo {
  name: string;
  type?: string;
  'max-entries'?: number;
}

export interface Instance {
  name: string;
  sha256?: string;
  size?: number;
  runs?: Big;
  map?: MapInfo[];
}

export interface Rule {
  name?: string;
  table?: number;
  priority?: number;
  match?: string;
  instance?: string;
  actions?: string;
  packets?: Big;
}

export type Effect = 'rules' | 'passes' | 'drops' | 'unknown';

export interface Stage {
  name: string;
  'app-stage'?: string;
  status?: string;
  reason?: string;
  effect?: Effect;
  bypassed?: boolean;
  'rule-count'?: number;
  instance?: Instance[];
  rule?: Rule[];
}

export interface Switch {
  id: string;
  status?: string;
  reason?: string;
  node?: string;
  address?: string;
  target?: string;
  feature?: string[];
  'rule-budget'?: number;
  stage?: Stage[];
}

export interface Program {
  name: string;
  version: number;
  kind?: string;
  description?: string;
  object?: { target: string; refusal?: string }[];
  deployment?: string[];
}

export interface MapPage {
  total?: number;
  entry?: { key: string; value?: string }[];
}

/** A stage on all the switches where it stands alike. */
export interface Standing {
  name: string;
  state: string;
  effect: Effect;
  reason?: string;
  switch: string[];
}

export interface Coverage {
  'silent-node'?: string[];
  switch?: string[];
  stage?: Standing[];
  bypass?: { stage: string; switch?: string[]; reason: string; since?: string }[];
  exemptions?: number;
  exemption?: { prefix: string; stage?: string[]; reason: string }[];
}

export interface Alarm {
  kind: string;
  message: string;
  since: string;
  field?: { name: string; value: string }[];
}

const BUILT_IN = ['anti-ddos', 'firewall', 'deployments', 'dapper', 'forwarding'];

// The model names a stage that an app has registered in a leaf of its own.
const named = (one: Switch): Switch =>
  ({ ...one, stage: one.stage?.map((stage) => ({ ...stage, name: stage['app-stage'] ?? stage.name })) });

export const plugin = {
  pipelines: (id?: string) => rpc<{ switch?: Switch[] }>('oko:get-pipelines', { switch: id })
    .then((answer) => ({ switch: answer.switch?.map(named) })),
  coverage: () => rpc<Coverage>('oko:get-coverage'),
  alarms: () => rpc<{ alarm?: Alarm[] }>('oko-events:list-alarms'),
  programs: () => rpc<{ program?: Program[] }>('oko:list-programs'),
  entries: ({ stage, ...input }: Record<string, unknown>) => rpc<MapPage>('oko:list-map-entries',
    { ...input, [BUILT_IN.includes(String(stage)) ? 'stage' : 'app-stage']: stage }),
};
