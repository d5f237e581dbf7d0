import { antiDdos } from '../api/antiDdos';
import { dapper, type Flow } from '../api/dapper';
import { firewall } from '../api/firewall';
import { time } from '../format';
import { SELDOM, useLive } from '../live';
import { ADDRESS, type Field, Filters } from '../parts/Filters';
import { flowColumns, FlowLink, Track, Verdict } from '../parts/Flows';
import { Card, Empty, Failure, Loaded, Page, Warning } from '../parts/Layout';
import { PAGE_SIZE, Pager, Table } from '../parts/Table';
import { change, type Query, whole } from '../route';
import { ATTACKS } from './Attacks';
import { DENIALS } from './Firewall';

const HOUR = 3_600_000;
const FIELDS: Field[] = [
  ADDRESS, { name: 'from', label: 'From', kind: 'time' }, { name: 'to', label: 'To', kind: 'time' },
];

function lastHours(hours: number): void {
  change({ from: new Date(Date.now() - hours * HOUR).toISOString(), to: '' });
}

function yesterday(): void {
  const now = new Date();
  const midnight = (days: number) => new Date(now.getFullYear(), now.getMonth(), now.getDate() + days).toISOString();
  change({ from: midnight(-1), to: midnight(0) });
}

function Slowest({ flow }: { flow: Flow | undefined }) {
  return flow && Number(flow['slow-ms']) > 0 ? <p class={`notice ${flow.limit}`}>
    Slow for longest: <FlowLink flow={flow} /> <Verdict limit={flow.limit} /> {flow.evidence}
  </p> : null;
}

function Results({ query }: { query: Query }) {
  const { address, to } = query;
  const from = query.from ?? new Date(0).toISOString();
  const [flowOffset, denialOffset, attackOffset] = ['offset', 'denial-offset', 'attack-offset']
    .map((name) => whole(query[name]));
  const flows = useLive(
    () => dapper.flows({ address, from, to, sort: 'slow-time', offset: flowOffset, count: PAGE_SIZE }),
    [address, from, to, flowOffset], SELDOM);
  const denials = useLive(
    () => firewall.denials({ address, since: from, until: to, offset: denialOffset, limit: PAGE_SIZE }),
    [address, from, to, denialOffset], SELDOM);
  const attacks = useLive(() => antiDdos.attacks({ address, from, to, offset: attackOffset, limit: PAGE_SIZE }),
    [address, from, to, attackOffset], SELDOM);
  return <>
    <Card title="Connections and their verdicts">
      <Loaded from={flows}>{(data) => <>
        <Warning>{data.incomplete}</Warning>
        {!flowOffset && <Slowest flow={data.flow?.[0]} />}
        <Table label="Connections" columns={flowColumns(false)} rows={data.flow} identity={(flow) => flow.id}
          empty="No connection carried data then." />
        <Pager total={data.total} query={query} />
      </>}</Loaded>
    </Card>
    <Card title="Firewall denials">
      <Loaded from={denials}>{(data) => <>
        <Table label="Denials" columns={DENIALS} rows={data.denial} empty="The firewall logged no denial then." />
        <Pager total={data.total} query={query} name="denial-offset" />
      </>}</Loaded>
    </Card>
    <Card title="Attacks and mitigations">
      <Loaded from={attacks}>{(data) => <>
        <Table label="Attacks" columns={ATTACKS} rows={data.attack} identity={(attack) => attack.id}
          empty={address ? 'No service with this address was attacked then.' : 'Nothing was attacked then.'} />
        <Pager total={data.total} query={query} name="attack-offset" />
      </>}</Loaded>
    </Card>
  </>;
}

export function Search({ query }: { query: Query }) {
  const { address, from, to } = query;
  const period = `${from ? `From ${time(from)}` : 'All history'} until ${to ? time(to) : 'now'}.`;
  const asked = Boolean(address ?? from ?? to);
  const backwards = Date.parse(from ?? '') > Date.parse(to ?? '');
  return <Page title="What happened?" actions={address && <Track address={address} />}
    lead={asked ? period : 'Verdicts, firewall denials and attacks for one address and time.'}>
    <Filters fields={FIELDS} query={query}>
      <button type="button" onClick={() => lastHours(1)}>Last hour</button>
      <button type="button" onClick={() => lastHours(24)}>Last day</button>
      <button type="button" onClick={yesterday}>Yesterday</button>
    </Filters>
    {backwards ? <Failure>“From” is later than “To”.</Failure>
      : asked ? <Results query={query} /> : <Empty>Enter an address, a time, or both.</Empty>}
  </Page>;
}
