import { useContext } from 'preact/hooks';
import { antiDdos } from '../api/antiDdos';
import { dapper, type Flow, type Limit, type Overview as Summary } from '../api/dapper';
import { isAtWork, Surveyed } from '../coverage';
import { ABSENT, count, duration, lastHours, rate } from '../format';
import { SELDOM, useLive } from '../live';
import { FlowLink, type Period, Verdict } from '../parts/Flows';
import { Action, Card, Empty, Loaded, Page, Warning } from '../parts/Layout';
import { link } from '../route';

const CULPRITS: [Limit, string][] = [
  ['sender', 'has too little to send'],
  ['network', 'loses or queues packets'],
  ['receiver', 'does not take data fast enough'],
  ['unknown', 'stands still, with too little evidence'],
];

function SlowFlow({ flow, period }: { flow: Flow; period?: Period }) {
  return <li>
    <Verdict limit={flow.verdict} />
    <div><FlowLink flow={flow} period={period} /><p>{flow['verdict-evidence']}</p></div>
    <div class="figures">
      <strong>{period ? `${rate(flow['goodput-bps'])} then` : `${rate(flow['current-goodput-bps'])} now`}</strong>
      <span class="quiet">slow for {duration(flow['slow-ms'])} {period ? 'of that hour' : 'in all'}</span>
    </div>
  </li>;
}

/** What an operator looks for next when the trouble has passed. */
function LastHour() {
  const flows = useLive(() => dapper.flows({ ...lastHours(1), 'slow-only': true, sort: 'slow-time', limit: 5 }), null,
    SELDOM).data?.flow;
  return flows ? <Card title="Slow in the last hour"
    actions={<a href={link('connections', { slow: '1', hours: '1', sort: 'slow-time' })}>All of them</a>}>
    <ul class="slow">{flows.map((flow) => <SlowFlow key={flow.id} flow={flow} period={lastHours(1)} />)}</ul>
  </Card> : null;
}

function Slow({ summary }: { summary: Summary }) {
  const survey = useContext(Surveyed)?.data;
  const watching = !survey || isAtWork('dapper', survey);
  const figure = (value = 0) => value > 0 || watching ? count(value) : ABSENT;
  const live = summary['live-flows'] ?? 0;
  return <>
    <Warning>{summary.incomplete}</Warning>
    <div class="tiles">
      <a class="card" href={link('connections', { slow: '1' })}>
        <span class="badge">Slow now</span>
        <strong>{figure(summary['slow-flows'])}</strong>
        <span class="quiet">of {count(live)} live, under {rate(1000 * (summary['slow-below-kbps'] ?? 0))}</span>
      </a>
      {CULPRITS.map(([limit, meaning]) => <a key={limit} class="card" href={link('connections', { slow: '1', limit })}>
        <Verdict limit={limit} />
        <strong>{figure(summary[limit === 'unknown' ? 'slow-unexplained' : `slow-by-${limit}` as const])}</strong>
        <span class="quiet">{meaning}</span>
      </a>)}
      <a class="card" href={link('connections', { slow: 'unopened' })}>
        <span class="badge">Never opened</span>
        <strong>{figure(summary['unopened-flows'])}</strong>
        <span class="quiet">lately refused, denied or unanswered</span>
      </a>
    </div>
    <Card title="Slow for longest" actions={<a href={link('connections')}>All connections</a>}>
      {summary.flow?.length
        ? <ul class="slow">{summary.flow.map((flow) => <SlowFlow key={flow.id} flow={flow} />)}</ul>
        : <Empty>{watching ? 'Nothing is slow now.'
          : survey.switch ? 'No switch is watching, so it is not known what is slow.'
            : <>No switch is connected. See <a href={link('switches')}>Switches</a> for how to start one.</>}</Empty>}
    </Card>
    {!summary.flow?.length && <LastHour />}
  </>;
}

export function Overview() {
  const summary = useLive(dapper.overview, null);
  const attacks = useLive(antiDdos.state, null).data?.attack ?? [];
  return <Page title="What is slow now"
    lead="Each TCP connection is held back by its sender, the network or its receiver.">
    {attacks.length > 0 && <p class="notice bad">
      <strong>Under attack:</strong>{' '}
      {[...new Set(attacks.map(({ service }) => `service “${service}”`))].join(', ')}.{' '}
      <a href={link('attacks')}>See the mitigations</a>
    </p>}
    <Loaded from={summary}>{(data) => data.enabled ? <Slow summary={data} />
      : <Card title="Dapper is switched off">
        <p>Dapper watches the TCP connections of every switch. It never changes or drops traffic.</p>
        <Action primary label="Switch Dapper on" run={() => dapper.enable().then(summary.refresh)} />
      </Card>}</Loaded>
  </Page>;
}
