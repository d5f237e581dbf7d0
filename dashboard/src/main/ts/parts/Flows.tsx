import { type Flow, type Limit, LIMITS, type Scope, type Shares } from '../api/dapper';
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
  const vlan = flow.vlan ? `, VLAN ${flow.vlan}${flow['inner-vlan'] ? `.${flow['inner-vlan']}` : ''}` : '';
  return `${endpoint(flow.src, flow.sport)} → ${endpoint(flow.dst, flow.dport)}${vlan}`;
}

/** An absent end is open. */
export interface Period {
  from?: string;
  to?: string;
}

/** Opens the flow with the verdict of the period, and its timeline zoomed to it. */
export function FlowLink({ flow, period }: { flow: Flow; period?: Period }) {
  return <a class="address" href={link('connection', { id: flow.id, ...period })}>{flowName(flow)}</a>;
}

export const SCOPES: Record<Scope, string> = { now: 'now', period: 'in the period', lifetime: 'lifetime' };

/** The time of the figures that are not kept by interval. */
export const lifetimeOf = (flow: Flow) =>
  flow['figures-of'] === 'period' ? 'up to the end of the period' : 'over its lifetime';

const FAILURES = { 'no-answer': 'no answer', refused: 'refused', denied: 'denied by the firewall' };

/** Why a connection never opened, if it did not. */
export const failureOf = ({ opening = 'open' }: Flow) => opening === 'open' ? undefined : FAILURES[opening];

/** A row whose verdict is of another time than its column's, as that of a flow which has just ended, says so. */
export const verdictColumn = (scope: Scope): Column<Flow> => ({ title: 'Limited by', scope: SCOPES[scope],
  cell: (flow) => <>
    <Verdict limit={flow.verdict} />
    <p class="quiet">
      {failureOf(flow) ? `never opened: ${failureOf(flow)}` : flow['verdict-cause']}
      {flow['verdict-of'] !== scope && ` (${SCOPES[flow['verdict-of']]})`}
    </p>
  </> });

/** Says of each column which time it is about. */
export const about = <Row,>(scope: Scope, columns: Column<Row>[]) =>
  columns.map((column) => ({ ...column, scope: SCOPES[scope] }));

export const MEASURES: Column<Flow>[] = [
  { title: 'Share of time', cell: (flow) => <ShareBar shares={flow} /> },
  { title: 'Goodput', cell: (flow) => rate(flow['goodput-bps']), number: true, sort: 'goodput' },
  { title: 'RTT', cell: (flow) => micros(flow['rtt-us']), number: true, sort: 'rtt' },
  { title: 'Data', cell: (flow) => bytes(flow.bytes), number: true, sort: 'bytes' },
  { title: 'Resent', cell: (flow) => count(flow.retransmissions), number: true, sort: 'retransmissions' },
  { title: 'Slow for', cell: (flow) => duration(flow['slow-ms']), number: true, sort: 'slow-time' },
];

/** A list of live flows has the present verdict and the lifetime's figures, and one of a period those of the period. */
export function flowColumns(flows: Flow[] | undefined, period?: Period): Column<Flow>[] {
  const severalSwitches = new Set(flows?.map((flow) => flow.switch)).size > 1;
  return [
    { title: 'Sender → receiver', cell: (flow) => <>
      <FlowLink flow={flow} period={period} />{severalSwitches && <p class="quiet">{flow.switch}</p>}
    </> },
    verdictColumn(period ? 'period' : 'now'),
    ...about(period ? 'period' : 'lifetime', MEASURES),
    { title: 'Last seen', cell: (flow) => time(flow['last-seen']), number: true, sort: 'last-seen' },
  ];
}
