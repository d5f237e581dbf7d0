import { antiDdos } from '../api/antiDdos';
import { dapper, type Flow } from '../api/dapper';
import { firewall } from '../api/firewall';
import { download } from '../files';
import { lastHours, time } from '../format';
import { SELDOM, useLive } from '../live';
import { Form } from '../parts/Defend';
import { ADDRESS, type Field, Filters, PORT } from '../parts/Filters';
import { flowColumns, FlowLink, type Period, Verdict } from '../parts/Flows';
import { Gaps, NOTHING_RECORDED } from '../parts/Gaps';
import { Card, Empty, Failure, Loaded, Page } from '../parts/Layout';
import { Pager, Table } from '../parts/Table';
import { Track, TrackedList, useTracked } from '../parts/Tracking';
import { type Query, whole } from '../route';
import { ATTACKS } from './Attacks';
import { DENIALS, Silent } from './Firewall';

/** Few enough to see the three answers together. */
const ROWS = 10;
const FIELDS: Field[] = [
  ADDRESS, PORT, { name: 'from', label: 'From', kind: 'time' }, { name: 'to', label: 'To', kind: 'time', end: true },
];

const untilNow = (hours: number) => () => ({ ...lastHours(hours), to: '' });

function yesterday(): Query {
  const now = new Date();
  const midnight = (days: number) => new Date(now.getFullYear(), now.getMonth(), now.getDate() + days).getTime();
  return { from: new Date(midnight(-1)).toISOString(), to: new Date(midnight(0) - 1).toISOString() };
}

const SHORTCUTS = { 'Last hour': untilNow(1), 'Last day': untilNow(24), Yesterday: yesterday };

function Slowest({ flow, period }: { flow: Flow | undefined; period: Period }) {
  return flow && Number(flow['slow-ms']) > 0 ? <p class={`notice ${flow.verdict}`}>
    Slow for longest: <FlowLink flow={flow} period={period} /> <Verdict limit={flow.verdict} />
    {' '}{flow['verdict-evidence']}
  </p> : null;
}

/** A client is no attack's victim but suffers from one on its server, so the others of that time stand in. */
async function attacksNear(address: string | undefined, filter: Record<string, unknown>) {
  const own = await antiDdos.attacks({ ...filter, address });
  return own.total || !address ? { ...own, elsewhere: false } : { ...await antiDdos.attacks(filter), elsewhere: true };
}

function Report({ address, period }: { address: string; period: Period }) {
  const save = async (typed: (name: string) => string) => {
    const file = await dapper.report({ address: [address], ...period, customer: typed('customer') });
    download(file['file-name'], file.content);
    return `Saved as ${file['file-name']}.`;
  };
  return <Card title="Report for the customer">
    <p class="quiet">
      One HTML file in plain words, with the slow connections, attacks and denials of {address} on all ports. It covers
      {period.from ? ' this period' : ' the last 24 hours of this period'}.
    </p>
    <Form verb="Save report" run={save}>
      <label>Customer’s name<input name="customer" maxLength={100} placeholder="Optional" /></label>
    </Form>
  </Card>;
}

function Results({ query }: { query: Query }) {
  const { address, to } = query;
  const port = whole(query.port);
  const from = query.from ?? new Date(0).toISOString();
  const period = { from, to };
  const [flowOffset, denialOffset, attackOffset] = ['offset', 'denial-offset', 'attack-offset']
    .map((name) => whole(query[name]));
  const flows = useLive(
    () => dapper.flows({ address, port, from, to, sort: 'slow-time', offset: flowOffset, limit: ROWS }),
    [address, port, from, to, flowOffset], SELDOM);
  const denials = useLive(
    () => firewall.denials({ address, port, since: from, until: to, offset: denialOffset, limit: ROWS }),
    [address, port, from, to, denialOffset], SELDOM);
  const attacks = useLive(() => attacksNear(address, { from, to, offset: attackOffset, limit: ROWS }),
    [address, from, to, attackOffset], SELDOM);
  return <>
    <Card title="Connections and their verdicts">
      <Loaded from={flows}>{(data) => <>
        <Gaps answer={data} />
        {!flowOffset && <Slowest flow={data.flow?.[0]} period={period} />}
        <Table label="Connections" columns={flowColumns(data.flow, period)} rows={data.flow}
          identity={(flow) => flow.id}
          empty={data['nothing-recorded'] ? NOTHING_RECORDED : 'No connection was seen then.'} />
        <Pager total={data.total} query={query} size={ROWS} />
      </>}</Loaded>
    </Card>
    <Card title="Attacks and mitigations">
      <Loaded from={attacks}>{(data) => <>
        {data.elsewhere && data.attack && <p>No attack on this address was recorded then, but these were.</p>}
        <Table label="Attacks" columns={ATTACKS} rows={data.attack} identity={(attack) => attack.id}
          empty="No attack was recorded then." />
        <Pager total={data.total} query={query} size={ROWS} name="attack-offset" />
      </>}</Loaded>
    </Card>
    <Card title="Firewall denials">
      <Loaded from={denials}>{(data) => <>
        <Silent answer={data} />
        <Table label="Denials" columns={DENIALS} rows={data.denial} empty="The firewall logged no denial then." />
        <Pager total={data.total} query={query} size={ROWS} name="denial-offset" />
      </>}</Loaded>
    </Card>
    {address && <Report address={address} period={{ from: query.from, to }} />}
  </>;
}

function faultOf({ from, to }: Period): string | undefined {
  const odd = [from, to].find((instant) => instant && isNaN(Date.parse(instant)));
  if (odd) {
    return `“${odd}” is not a time.`;
  }
  return Date.parse(from ?? '') > Date.parse(to ?? '') ? '“From” is later than “To”.' : undefined;
}

export function Search({ query }: { query: Query }) {
  const { address, from, to } = query;
  const period = `${from ? `From ${time(from)}` : 'All history'} until ${to ? time(to) : 'now'}.`;
  const asked = Boolean(address ?? query.port ?? from ?? to);
  const fault = faultOf({ from, to });
  const tracked = useTracked();
  return <Page title="What happened?" actions={address && <Track address={address} tracked={tracked} />}
    lead={asked && !fault ? period : 'Verdicts, firewall denials and attacks for one address and time.'}>
    <Filters fields={FIELDS} query={query} shortcuts={SHORTCUTS} />
    <TrackedList tracked={tracked} except={address} />
    {fault ? <Failure>{fault}</Failure>
      : asked ? <Results query={query} /> : <Empty>Enter an address, a time, or both.</Empty>}
  </Page>;
}
