import { type Attack, type Denial, type Program, type Rule, type SlowConnection, tenants } from '../api/tenants';
import { ABSENT, bytes, count, duration, endpoint, HOUR, rate, some, time, words } from '../format';
import { SELDOM, useLive } from '../live';
import { INCOMPLETE, limitOf, owns, placed, QUOTAS, STANDING } from '../parts/Accounts';
import { Verdict } from '../parts/Flows';
import { Card, Facts, Loaded, Page, Status, Warning } from '../parts/Layout';
import { type Column, PAGE_SIZE, Pager, Table } from '../parts/Table';
import { type Query, whole } from '../route';

const WEEK = 7 * 24 * HOUR;

const PROGRAMS: Column<Program>[] = [
  { title: 'Program', cell: (one) => one.name },
  { title: 'Direction', cell: (one) => one.direction === 'none' ? 'Detached' : words(one.direction) },
  { title: 'On a match', cell: (one) => words(one['on-match']) },
  { title: 'Maps', cell: (one) => one.map?.map(({ name }) => name).join(', ') ?? ABSENT },
  { title: 'Instructions', cell: (one) => count(one.instructions), number: true },
  { title: 'Map memory', cell: (one) => bytes(one['map-bytes']), number: true },
  { title: 'Matched', cell: (one) => count(one.matched), number: true },
];

const end = (address = 'Any', ports?: string) => ports ? `${address}, port ${ports}` : address;

const RULES: Column<Rule>[] = [
  { title: 'Rule', cell: (one) => one.name },
  { title: 'Action', cell: (one) => <Status value={one.action} /> },
  { title: 'Direction', cell: (one) => words(one.direction) },
  { title: 'Protocol', cell: (one) => one.opening ? 'TCP, opening' : one.protocol?.toUpperCase() ?? 'Any' },
  { title: 'From', cell: (one) => end(one.source, one['source-port']) },
  { title: 'To', cell: (one) => end(one.destination, one['destination-port']) },
  { title: 'Matched', cell: (one) => count(one.matched), number: true },
];

const ATTACKS: Column<Attack>[] = [
  { title: 'Start', cell: (one) => time(one.start) },
  { title: 'Attack', cell: (one) => one.shared ? 'A flood, recorded together with other addresses'
    : one.vector?.join(', ') },
  { title: 'Addresses', cell: (one) =>
    one.address ? `${one.direction === 'outbound' ? 'From' : 'To'} ${some(one.address)}` : ABSENT },
  { title: 'Filtered from', cell: (one) => time(one.mitigated) },
  { title: 'End', cell: (one) => one.end ? time(one.end) : <Status value="under-way" /> },
  { title: 'Peak packets/s', cell: (one) => count(one['peak-rate']), number: true },
  { title: 'Dropped', cell: (one) => count(one.dropped), number: true },
];

const DENIALS: Column<Denial>[] = [
  { title: 'Time', cell: (one) => time(one.time) },
  { title: 'Protocol', cell: (one) => one.protocol.toUpperCase() },
  { title: 'From', cell: (one) => endpoint(one.source, one['source-port']) },
  { title: 'To', cell: (one) => endpoint(one.destination, one['destination-port']) },
  { title: 'Reason', cell: (one) => `${words(one.reason)}${one.enforced ? '' : ' (only logged, and passed)'}` },
];

const SLOW: Column<SlowConnection>[] = [
  { title: 'Connection', cell: (one) => <>
    <span class="address">{endpoint(one.src, one.sport)} → {endpoint(one.dst, one.dport)}</span>
    <p class="quiet">{one['verdict-evidence']}</p>
  </> },
  { title: 'Limited by', cell: (one) => <Verdict limit={one.verdict} /> },
  { title: 'Began', cell: (one) => time(one['first-seen']) },
  { title: 'Slow for', cell: (one) => duration(one['slow-ms']), number: true },
  { title: 'Goodput', cell: (one) => rate(one['goodput-bps']), number: true },
];

function Records<Row>({ title, note, columns, rows }:
  { title: string; note?: string; columns: Column<Row>[]; rows?: Row[] }) {
  return <Card title={`${title} of the last week`}>
    {note && <p class="quiet">{note}</p>}
    <Table label={title} columns={columns} rows={rows} empty="None is on record." />
  </Card>;
}

/** All that a tenant's user sees. It calls only the RPCs of oko-tenant. */
export function Tenant({ query }: { query: Query }) {
  const tenant = query.name ?? '';
  const holdings = useLive(() => tenants.holdings(tenant), tenant);
  const history = useLive(() =>
    tenants.history({ tenant, from: new Date(Date.now() - WEEK).toISOString(), limit: PAGE_SIZE }), tenant, SELDOM);
  const offset = whole(query.offset) ?? 0;
  return <Page title={`Tenant ${tenant}`} lead={holdings.data && `Owns ${owns(holdings.data.account)}.`}>
    <Loaded from={holdings}>{({ account, programs, rules }) => <>
      <Warning>{account.incomplete && INCOMPLETE}</Warning>
      <Card title="Usage">
        <Table label="Usage" columns={STANDING} rows={placed(account)}
          empty="No switch of this tenant is connected." />
      </Card>
      <Card title="Quotas"><Facts facts={QUOTAS.map(([title, name]) => [title, limitOf(account, name)])} /></Card>
      <Card title="Programs">
        <Table label="Programs" columns={PROGRAMS} rows={programs.program} empty="No program is loaded." />
      </Card>
      <Card title="Rules">
        <Table label="Rules" columns={RULES} rows={rules.rule?.slice(offset, offset + PAGE_SIZE)}
          empty={rules.rule ? 'This page is past the last rule.' : 'The tenant has no rule of its own.'} />
        <Pager total={rules.rule?.length} query={query} />
        {Number(rules['forged-sources']) > 0 &&
          <p class="quiet">Packets dropped for a forged source: {count(rules['forged-sources'])}</p>}
      </Card>
    </>}</Loaded>
    <Loaded from={history}>{({ attacks, denials, slow }) => <>
      <Records title="Attacks" note={attacks.note} columns={ATTACKS} rows={attacks.attack} />
      <Records title="Slow connections" note={slow.note} columns={SLOW} rows={slow.connection} />
      <Records title="Denials" note={denials.note} columns={DENIALS} rows={denials.denial} />
    </>}</Loaded>
  </Page>;
}
