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

export interface Stage {
  name: string;
  status?: string;
  reason?: string;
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

export const plugin = {
  pipelines: (id?: string) => rpc<{ switch?: Switch[] }>('oko:get-pipelines', { switch: id }),
  programs: () => rpc<{ program?: Program[] }>('oko:list-programs'),
  entries: (input: Record<string, unknown>) => rpc<MapPage>('oko:list-map-entries', input),
};
