import { useContext } from 'preact/hooks';
import { dapper, LIMITS, type Recorded, type Rollup } from '../api/dapper';
import { isAtWork, Surveyed } from '../coverage';
import { download } from '../files';
import { bytes, count, duration, lastHours, micros, words } from '../format';
import { OFTEN, SELDOM, useLive } from '../live';
import { ADDRESS, type Field, Filters, PORT, switchField } from '../parts/Filters';
import { about, flowColumns, ShareBar, Verdict } from '../parts/Flows';
import { Gaps, NOTHING_RECORDED } from '../parts/Gaps';
import { Action, Card, Loaded, Page } from '../parts/Layout';
import { type Column, PAGE_SIZE, Pager, Table } from '../parts/Table';
import { linkHere, type Query, whole } from '../route';

const FIELDS: Field[] = [
  ADDRESS,
  PORT,
  { name: 'limit', label: 'Limited by', kind: 'choice',
    choices: [['', 'Anything'], ...LIMITS.map((limit): [string, string] => [limit, words(limit)])] },
  { name: 'slow', label: 'Show', kind: 'choice', choices: [['', 'All'], ['1', 'Slow'], ['unopened', 'Never opened']] },
  { name: 'hours', label: 'When', kind: 'choice',
    choices: [['', 'Live'], ['1', 'Last hour'], ['24', 'Last day'], ['168', 'Last week']] },
  { name: 'by', label: 'Group by', kind: 'choice', choices: [['', 'Nothing'], ['server', 'Server'],
    ['service-port', 'Service port'], ['client-prefix', 'Client prefix']] },
];

function Nothing({ query, answer }: { query: Query; answer: Recorded }) {
  const survey = useContext(Surveyed)?.data;
  if (answer['nothing-recorded']) {
    return <>{NOTHING_RECORDED}</>;
  }
  return <>{!query.hours && survey && !isAtWork('dapper', survey)
    ? 'No switch is watching connections now. Look further back under “When”.'
    : 'No connection fits. Widen the search, or look further back under “When”.'}</>;
}

function filterOf(query: Query) {
  const hours = whole(query.hours);
  return {
    address: query.address,
    port: whole(query.port),
    switch: query.switch,
    verdict: query.limit,
    'slow-only': query.slow === '1' || undefined,
    'unopened-only': query.slow === 'unopened' || undefined,
    ...hours && lastHours(hours),
  };
}

const pageOf = (query: Query) => ({ offset: whole(query.offset), limit: PAGE_SIZE });

function FlowList({ query }: { query: Query }) {
  // By size unless asked otherwise, because that order holds still while the table updates.
  const order = { sort: query.sort ?? 'bytes', ascending: Boolean(query.ascending) };
  const flows = useLive(() => dapper.flows({ ...filterOf(query), ...order, ...pageOf(query) }), query,
    query.hours ? SELDOM : OFTEN);
  const hours = whole(query.hours);
  const exportAs = (format: string) => async () => {
    const file = await dapper.export({ ...filterOf(query), ...order, format });
    download(`connections.${format}`, file.content ?? '');
    return file.incomplete;
  };
  return <Card title={query.hours ? 'Live and finished connections' : 'Live connections'} actions={<>
    <Action label="Export CSV" run={exportAs('csv')} /><Action label="Export JSON" run={exportAs('json')} />
  </>}>
    <Loaded from={flows}>{(data) => <>
      <Gaps answer={data} />
      <Table label="Connections" columns={flowColumns(data.flow, hours ? lastHours(hours) : undefined)} rows={data.flow}
        identity={(flow) => flow.id} order={order} empty={<Nothing query={query} answer={data} />} />
      <Pager total={data.total} query={query} />
    </>}</Loaded>
  </Card>;
}

function Groups({ query }: { query: Query }) {
  const groups = useLive(() => dapper.rollups({ ...filterOf(query), ...pageOf(query), by: query.by }), query, SELDOM);
  const members = (name: string) =>
    linkHere({ by: '', offset: '', [query.by === 'service-port' ? 'port' : 'address']: name });
  const columns: Column<Rollup>[] = [
    { title: words(query.by), cell: (group) => <a class="address" href={members(group.name)}>{group.name}</a> },
    ...about<Rollup>(query.hours ? 'period' : 'now', [
      { title: 'Limited by', cell: (group) => <Verdict limit={group.verdict} /> },
      { title: 'Connections', cell: (group) => count(group.flows), number: true },
      { title: 'Slow', cell: (group) => count(group['slow-flows']), number: true },
    ]),
    ...about<Rollup>(query.hours ? 'period' : 'lifetime', [
      { title: 'Share of time', cell: (group) => <ShareBar shares={group} /> },
      { title: 'Slow for', cell: (group) => duration(group['slow-ms']), number: true },
      { title: 'RTT', cell: (group) => micros(group['rtt-us']), number: true },
      { title: 'Data', cell: (group) => bytes(group.bytes), number: true },
      { title: 'Resent', cell: (group) => count(group.retransmissions), number: true },
    ]),
  ];
  return <Card title="Groups with the most slow time first">
    <Loaded from={groups}>{(data) => <>
      <Gaps answer={data} />
      <Table label="Groups" columns={columns} rows={data.rollup} identity={(group) => group.name}
        empty={<Nothing query={query} answer={data} />} />
      <Pager total={data.total} query={query} />
    </>}</Loaded>
  </Card>;
}

export function Connections({ query }: { query: Query }) {
  const switches = useContext(Surveyed)?.data?.switch ?? [];
  return <Page title="Connections"
    lead="One row for each direction that carries data, and for each connection that never opened.">
    <Filters fields={[...FIELDS, switchField(switches, query)]} query={query} />
    {query.by ? <Groups query={query} /> : <FlowList query={query} />}
  </Page>;
}
