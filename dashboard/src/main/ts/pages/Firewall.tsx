import {
  type Connection, type Denial, type Ends, firewall, type FirewallSwitch, type Gathered, type PolicySummary,
  type RuleHits,
} from '../api/firewall';
import { onlyLogs } from '../coverage';
import { ABSENT, bytes, count, endpoint, time, words } from '../format';
import { ONCE, useLive } from '../live';
import { inWords } from '../matches';
import { ADDRESS, Filters, PORT, switchField } from '../parts/Filters';
import { Card, Loaded, Page, Status, Warning } from '../parts/Layout';
import { AppliesTo, Trial } from '../parts/Policies';
import { type Column, PAGE_SIZE, Pager, Table } from '../parts/Table';
import { link, type Query, whole } from '../route';

/** Each listing reads the switches' whole connection tables. */
const TABLE_REFRESH_MS = 5000;

const BUILT_IN = new Map([
  ['(default)', 'IP packets that fit no rule'],
  ['(established)', 'Packets of open connections'],
  ['(arp)', 'ARP'],
  ['(neighbour-discovery)', 'ICMPv6 types 133 to 136'],
  ['(ethertype)', 'The EtherTypes that the policy lists'],
  ['(invalid)', 'Packets that connection tracking refuses'],
  ['(not-ip)', 'All other frames'],
]);

function End({ address, port }: { address: string; port?: number }) {
  return <a class="address" href={link('search', { address })}>{endpoint(address, port)}</a>;
}

export function Silent({ answer }: { answer: Gathered }) {
  const nodes = answer['silent-node']?.join(', ');
  return <Warning>{nodes && `No answer came from ${nodes}, so rows may be missing.`}</Warning>;
}

const ENDS: Column<Ends>[] = [
  { title: 'Source', cell: (row) => <End address={row.source} port={row['source-port']} /> },
  { title: 'Destination', cell: (row) => <End address={row.destination} port={row['destination-port']} /> },
  { title: 'Protocol', cell: (row) => row.protocol?.toUpperCase() },
  { title: 'Switch', cell: (row) =>
    <>{row.switch}{row.zone && row.zone !== 'default' && <p class="quiet">zone {row.zone}</p>}</> },
];

export const DENIALS: Column<Denial>[] = [
  { title: 'Time', cell: (denial) => time(denial.time) },
  ...ENDS,
  { title: 'Reason', cell: (denial) => !denial.rule ? words(denial.reason)
    : denial.reason === 'policy' ? `Rule ${denial.rule}` : `${words(denial.reason)} of rule ${denial.rule}` },
  { title: 'Effect', cell: (denial) => <Status value={denial.enforced ? 'drop' : 'log-only'} /> },
];

const CONNECTIONS: Column<Connection>[] = [
  ...ENDS,
  { title: 'State', cell: (connection) => words(connection.state) },
  { title: 'Allowed by', cell: (connection) => connection.rule ?? ABSENT },
  { title: 'Sent', cell: (connection) => bytes(connection.bytes), number: true },
  { title: 'Received', cell: (connection) => bytes(connection['reply-bytes']), number: true },
];

const SWITCHES: Column<FirewallSwitch>[] = [
  { title: 'Switch', cell: (one) => <a href={link('switch', { id: one.id })}>{one.id}</a> },
  { title: 'Policy', cell: (one) => one.policy },
  { title: 'Status', cell: (one) => <><Status value={one.status} /> {one.detail}</> },
  { title: 'Connections', number: true,
    cell: (one) => `${count(one.connections)} of ${count(one['max-connections'])}` },
  // The switch has one count for both modes, so the title must be true of both.
  { title: 'Packets against the policy', number: true, cell: (one) => <>
    {count(one.denied)}{onlyLogs(one) && <p class="quiet">logged and passed now</p>}
  </> },
];

const POLICIES: Column<PolicySummary>[] = [
  { title: 'Policy', cell: (policy) => <a href={link('policy', { name: policy.name })}>{policy.name}</a> },
  { title: 'For', cell: (policy) => <AppliesTo policy={policy} /> },
  { title: 'Revision', cell: (policy) => count(policy.revision), number: true },
];

function Rules({ query, switches }: { query: Query; switches: FirewallSwitch[] }) {
  const hits = useLive(() => firewall.hits({ switch: query.switch }), query.switch);
  // A policy may have 10,000 rules, so it is read only when a switch gets another.
  const policies = useLive(async () => switches.length > 0 ? firewall.policies() : [],
    switches.map((one) => one.fingerprint), ONCE).data;
  const switchOf = (rule: RuleHits) => switches.find((one) => one.id === rule.switch);
  const entryOf = (rule: RuleHits) => policies?.find((policy) => policy.name === switchOf(rule)?.policy)?.aces?.ace
    ?.find((entry) => entry.name === rule.name);
  const shadows = (rule: RuleHits) => switchOf(rule)?.['shadowed-rule']
    ?.find((shadowed) => shadowed.name === rule.name)?.['shadowed-by']?.join(', ');
  const columns: Column<RuleHits>[] = [
    { title: 'Rule', cell: (rule) => <>
      <strong>{rule.name}</strong>{shadows(rule) && <p class="quiet">Never reached, because of {shadows(rule)}</p>}
    </> },
    { title: 'Matches', cell: (rule) => {
      const entry = entryOf(rule);
      return entry ? <>{inWords(entry.matches)}<p class="quiet">{entry.description}</p></>
        : <span class="quiet">{BUILT_IN.get(rule.name)}</span>;
    } },
    { title: 'Action', cell: (rule) => <Status value={rule.action !== 'accept'
      && switches.some((one) => one.id === rule.switch && onlyLogs(one)) ? `would-${rule.action}` : rule.action} /> },
    { title: 'Switch', cell: (rule) => rule.switch },
    { title: 'Packets', cell: (rule) => count(rule.packets), number: true },
    { title: 'Data', cell: (rule) => bytes(rule.bytes), number: true },
  ];
  const offset = whole(query['rule-offset']) ?? 0;
  return <Card title="Rules and their hits">
    <Loaded from={hits}>{(data) => <>
      <Silent answer={data} />
      <Table label="Rules" columns={columns} rows={data.rule?.slice(offset, offset + PAGE_SIZE)}
        empty="No connected switch has a rule." />
      <Pager total={data.rule?.length} query={query} name="rule-offset" />
    </>}</Loaded>
  </Card>;
}

function NoEnforcement({ policies }: { policies: { policy?: PolicySummary[] } | undefined }) {
  return policies && !policies.policy?.some((policy) => !policy.deleted)
    ? <>There is no policy. Commit one with <code>oko-firewall:commit-policy</code>.</>
    : <>No switch that a policy is for is connected, so it is not known what is enforced.</>;
}

export function Firewall({ query }: { query: Query }) {
  const state = useLive(firewall.state, null);
  const switches = state.data?.switch ?? [];
  const policies = useLive(firewall.summaries, null);
  const filter = { switch: query.switch, address: query.address, port: whole(query.port), limit: PAGE_SIZE };
  const connections = useLive(() => firewall.connections({ ...filter, offset: whole(query.offset) }),
    [filter, query.offset], TABLE_REFRESH_MS);
  const denials = useLive(() => firewall.denials({ ...filter, offset: whole(query['denial-offset']) }),
    [filter, query['denial-offset']], TABLE_REFRESH_MS);
  return <Page title="Firewall" lead="What the policy lets through, and what it stops.">
    {switches.flatMap((one) => one.alarm?.map((alarm) =>
      <Warning key={one.id + alarm.type + alarm.zone}>{one.id}: {alarm.text ?? words(alarm.type)}</Warning>))}
    {policies.data?.policy?.map((policy) => <Trial key={policy.name} policy={policy} changed={policies.refresh} />)}
    <Card title="Enforcement">
      <Loaded from={state}>{(data) => <Table label="Switches" columns={SWITCHES} rows={data.switch}
        empty={<NoEnforcement policies={policies.data} />} />}</Loaded>
    </Card>
    {policies.data?.policy && <Card title="Policies">
      <p class="quiet">Open one to test a packet against it, compare its revisions or roll it back.</p>
      <Loaded from={policies}>{(data) => <div class="short">
        <Table label="Policies" columns={POLICIES} rows={data.policy} empty="There is no policy." />
      </div>}</Loaded>
    </Card>}
    <Rules query={query} switches={switches} />
    <Filters fields={[ADDRESS, PORT, switchField(switches.map(({ id }) => id), query)]} query={query} />
    <Card title="Connections">
      <Loaded from={connections}>{(data) => <>
        <Silent answer={data} />
        <Table label="Connections" columns={CONNECTIONS} rows={data.connection}
          empty={switches.length > 0 ? 'No tracked connection fits.' : 'No connected switch tracks connections.'} />
        <Pager total={data.total} query={query} />
      </>}</Loaded>
    </Card>
    <Card title="Denials, newest first">
      <Loaded from={denials}>{(data) => <>
        <Silent answer={data} />
        <Table label="Denials" columns={DENIALS} rows={data.denial} empty="No logged denial fits." />
        <Pager total={data.total} query={query} name="denial-offset" />
      </>}</Loaded>
    </Card>
  </Page>;
}
