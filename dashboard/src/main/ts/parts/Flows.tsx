import { type Flow, type Limit, LIMITS, type Shares } from '../api/dapper';
import { bytes, count, duration, endpoint, micros, rate, time, words } from '../format';
import { link } from '../route';
import type { Column } from './Table';

export const MARKS: Record<Limit, string> = { sender: '▲', network: '◆', receiver: '●', unknown: '?' };

export function Verdict({ limit }: { limit: Limit }) {
  return <span class={`badge ${limit}`}><span aria-hidden="true">{MARKS[limit]} </span>{words(limit)}</span>;
}

export function sharesOf(shares: Shares): [Limit, number][] {
  return LIMITS.map((limit): [Limit, number] => [limit, shares[`${limit}-percent`] ?? 0])
    .filter(([, percent]) => percent > 0);
}

export function ShareBar({ shares }: { shares: Shares }) {
  const text = sharesOf(shares).map(([limit, percent]) => `${limit} ${percent}%`).join(', ') || 'no verdict yet';
  return <span class="shares" role="img" aria-label={text} title={text}>
    {sharesOf(shares).map(([limit, percent]) =>
      <span key={limit} class={`fill ${limit}`} style={{ width: `${percent}%` }} />)}
  </span>;
}

export function flowName(flow: Flow): string {
  const vlan = flow.vlan ? `, VLAN ${flow.vlan}` : '';
  return `${endpoint(flow.src, flow.sport)} → ${endpoint(flow.dst, flow.dport)}${vlan}`;
}

/** An absent end is open. */
export interface Period {
  from?: string;
  to?: string;
}

/** Opens the flow's timeline, zoomed to the period. */
export function FlowLink({ flow, period }: { flow: Flow; period?: Period }) {
  return <a class="address" href={link('connection', { id: flow.id, ...period })}>{flowName(flow)}</a>;
}

export const MEASURES: Column<Flow>[] = [
  { title: 'Share of time', cell: (flow) => <ShareBar shares={flow} /> },
  { title: 'Goodput', cell: (flow) => rate(flow['goodput-bps']), number: true, sort: 'goodput' },
  { title: 'RTT', cell: (flow) => micros(flow['rtt-us']), number: true, sort: 'rtt' },
  { title: 'Data', cell: (flow) => bytes(flow.bytes), number: true, sort: 'bytes' },
  { title: 'Resent', cell: (flow) => count(flow.retransmissions), number: true, sort: 'retransmissions' },
];

/** A list of live flows shows the present verdict, and one of a period the verdict of that period. */
export function flowColumns(flows: Flow[] | undefined, period?: Period): Column<Flow>[] {
  // A connection has a row for each switch on its path, and nothing else tells them apart.
  const severalSwitches = new Set(flows?.map((flow) => flow.switch)).size > 1;
  return [
    { title: 'Sender → receiver', cell: (flow) => <>
      <FlowLink flow={flow} period={period} />{severalSwitches && <p class="quiet">{flow.switch}</p>}
    </> },
    { title: 'Limited by', cell: (flow) => <Verdict limit={(!period && flow['current-limit']) || flow.limit} /> },
    ...MEASURES,
    { title: 'Slow for', cell: (flow) => duration(flow['slow-ms']), number: true, sort: 'slow-time' },
    { title: 'Last seen', cell: (flow) => time(flow['last-seen']), number: true, sort: 'last-seen' },
  ];
}
