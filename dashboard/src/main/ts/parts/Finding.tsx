import type { Flow, Scope } from '../api/dapper';
import { bytes, count, duration, micros, period, rate, sentence, time } from '../format';
import { failureOf, lifetimeOf, type Period, sharesOf, Verdict } from './Flows';
import { Card, Facts } from './Layout';

function headline(flow: Flow): string {
  if (failureOf(flow)) {
    return `Never opened: ${failureOf(flow)}`;
  }
  return flow.verdict === 'unknown' ? 'Not enough evidence for a verdict' : `Limited by the ${flow.verdict}`;
}

/** The verdict with the time that it is about, and those of other times where they differ. */
export function Finding({ flow, asked }: { flow: Flow; asked: Period }) {
  const when: Record<Scope, string> = { now: 'right now', period: period(asked), lifetime: 'over its lifetime' };
  const now = flow['current-limit'];
  return <section class={`card finding ${flow.verdict}`}>
    <div><h2>{headline(flow)}</h2><p class="quiet">{sentence(when[flow['verdict-of']])}</p></div>
    <p>{flow['verdict-evidence']}</p>
    {flow.limit !== flow.verdict && <p>Over its lifetime: <Verdict limit={flow.limit} /> {flow.evidence}</p>}
    {flow.live && flow['verdict-of'] === 'period' && now && now !== flow.verdict
      && <p>Right now: <Verdict limit={now} /> {flow['current-evidence']}</p>}
    <p class="actions">
      {sharesOf(flow).map(([limit, percent]) => <span key={limit}>
        <Verdict limit={limit} /> {percent}% of its active time {flow['figures-of'] === 'period' ? 'then' : 'in all'}
      </span>)}
    </p>
  </section>;
}

export function Measurements({ flow }: { flow: Flow }) {
  const lasted = Date.parse(flow['last-seen'] ?? '') - Date.parse(flow['first-seen'] ?? '');
  const ofPeriod = flow['figures-of'] === 'period';
  const scoped: [string, string][] = [
    ['Data', bytes(flow.bytes)],
    ['Goodput', rate(flow['goodput-bps'])],
    ['Slow for', duration(flow['slow-ms'])],
    ['RTT', micros(flow['rtt-us'])],
    ['Retransmissions', count(flow.retransmissions)],
    ['Zero windows', count(flow['zero-windows'])],
  ];
  const totals: [string, string][] =
    [['Data', bytes(flow['lifetime-bytes'])], ['Retransmissions', count(flow['lifetime-retransmissions'])]];
  return <>
    {ofPeriod && <Card title="Measurements in the period"><Facts facts={scoped} /></Card>}
    <Card title={`Measurements ${lifetimeOf(flow)}`}>
      <Facts facts={[
        ['Started', time(flow['first-seen'])],
        ['Duration', duration(isNaN(lasted) ? undefined : lasted)],
        ...ofPeriod ? totals : scoped,
        ['RTT to the sender', micros(flow['sender-side-rtt-us'])],
        ['RTT to the receiver', micros(flow['receiver-side-rtt-us'])],
        ['Sender’s reaction', micros(flow['reaction-us'])],
        ['MSS', count(flow.mss)],
        ['Window scale', count(flow['window-scale'])],
        ['Fast retransmissions', count(flow['fast-retransmissions'])],
        ['After a timeout', count(flow['timeout-retransmissions'])],
        ['Spurious', count(flow['spurious-retransmissions'])],
        ['Reordered', count(flow.reordered)],
        ['Duplicate ACKs', count(flow['duplicate-acks'])],
        ['Copies, counted once', count(flow.copies ?? 0)],
      ]} />
    </Card>
  </>;
}
