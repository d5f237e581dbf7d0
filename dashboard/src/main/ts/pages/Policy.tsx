import { firewall, type PolicySummary, type Revision } from '../api/firewall';
import { time } from '../format';
import { ONCE, useLive } from '../live';
import { type Field, Filters } from '../parts/Filters';
import { Card, Empty, Loaded, Page, Status } from '../parts/Layout';
import { AppliesTo, type Changeable, RollBack, Trial } from '../parts/Policies';
import { type Column, Pager, Table } from '../parts/Table';
import { link, linkHere, type Query, whole } from '../route';

const CHANGES_SHOWN = 100;
const TONES: Record<string, string> = { '+': 'good', '-': 'bad', '~': 'warn' };

const PACKET: Field[] = [
  { name: 'source', label: 'Source address', kind: 'address', port: 'source-port' },
  { name: 'destination', label: 'Destination address', kind: 'address', port: 'port' },
  { name: 'protocol', label: 'Protocol', kind: 'choice',
    choices: [['', 'TCP'], ['udp', 'UDP'], ['icmp', 'ICMP'], ['other', 'Other']] },
];
const PORTS: Field[] = [
  { name: 'port', label: 'Port', kind: 'port' },
  { name: 'source-port', label: 'Source port', kind: 'port' },
];
const DETAILS = new Map<string | undefined, Field[]>([
  ['icmp', [
    { name: 'icmp-type', label: 'Type', kind: 'number' },
    { name: 'icmp-code', label: 'Code', kind: 'number' },
  ]],
  ['other', [{ name: 'number', label: 'Number', kind: 'number' }]],
]);
const PLACE: Field[] = [
  { name: 'vlan', label: 'VLAN', kind: 'number' },
  { name: 'ingress-port', label: 'Switch port', kind: 'number' },
];

/** The input of get-verdict, once the query has all that it takes. */
function packetOf(query: Query): Record<string, unknown> | undefined {
  const { source, destination, protocol = 'tcp' } = query;
  const details = DETAILS.get(protocol) ?? PORTS;
  const { port, number, ...rest } = Object.fromEntries([...details, ...PLACE].map(({ name }) => [name, query[name]]));
  const numbers = Object.entries({ ...rest, 'destination-port': port }).filter(([, text]) => text !== undefined)
    .map(([name, text]): [string, unknown] => [name, whole(text) ?? text]);
  return source && destination && (protocol === 'icmp' || port || number)
    ? { source, destination, protocol: number ?? protocol, ...Object.fromEntries(numbers) } : undefined;
}

function Answer({ input, revision }: { input: Record<string, unknown>; revision?: number }) {
  // Asked again and again, because a shared set changes with no new revision.
  const verdict = useLive(() => firewall.verdict(input), [input, revision]);
  return <Loaded from={verdict}>{(data) => <p role="status" class="address">
    <Status value={data.verdict} /> {data.explanation} <span class="quiet">Zone: {data.zone}.</span>
  </p>}</Loaded>;
}

function PacketTest({ policy, query }: { policy: PolicySummary; query: Query }) {
  const packet = packetOf(query);
  return <Card title="Test a packet">
    <Filters verb="Test" fields={[...PACKET, ...DETAILS.get(query.protocol) ?? PORTS, ...PLACE]} query={query} />
    {packet ? <Answer input={{ policy: policy.name, ...packet }} revision={policy.revision} />
      : <p class="quiet">
        Enter both addresses, and the port or the protocol’s number, to see whether such a packet may open a
        connection. Nothing is sent.
      </p>}
  </Card>;
}

/** The revision before this one that is still kept. Before the very first there was no policy, which is 0. */
function before(revisions: Revision[], number: number): number {
  return revisions.find((revision) => revision.number < number)?.number ?? 0;
}

/** The revisions are newest first. */
function Differences({ name, revisions, query }: { name: string; revisions: Revision[]; query: Query }) {
  const to = whole(query.to) ?? revisions[0]?.number ?? 0;
  const from = whole(query.from) ?? before(revisions, to);
  const diff = useLive(() => firewall.diff({ policy: name, from, to }), [name, from, to], ONCE);
  const choices = revisions.map(({ number }): [string, string] => [String(number), `Revision ${number}`]);
  const offset = whole(query.offset) ?? 0;
  return <Card title="Differences">
    <Filters verb="Compare" query={{ from: String(from), to: String(to) }} fields={[
      { name: 'from', label: 'From', kind: 'choice', choices: [...choices, ['0', 'No policy']] },
      { name: 'to', label: 'To', kind: 'choice', choices },
    ]} />
    <Loaded from={diff}>{({ change }) => change ? <>
      <ul class="changes" aria-label="Differences">
        {change.slice(offset, offset + CHANGES_SHOWN).map((line, index) =>
          <li key={index} class={TONES[line.charAt(0)]}><code>{line}</code></li>)}
      </ul>
      <Pager total={change.length} query={query} size={CHANGES_SHOWN} />
    </> : <Empty>These two are the same.</Empty>}</Loaded>
  </Card>;
}

function History({ policy, changed, query }: Changeable & { query: Query }) {
  const history = useLive(() => firewall.revisions(policy.name), [policy.name, policy.revision], ONCE);
  return <Loaded from={history}>{(data) => {
    const revisions = [...data.revision ?? []].sort((one, other) => other.number - one.number);
    const columns: Column<Revision>[] = [
      { title: 'Revision', cell: ({ number }) =>
        <a href={linkHere({ from: '', to: String(number), offset: '' })}>Revision {number}</a> },
      { title: 'Time', cell: (revision) => time(revision.time) },
      { title: 'Comment', cell: (revision) => <span class="address">{revision.comment}</span> },
      { title: 'Action', cell: ({ number }) => number === revisions[0]?.number && !policy.deleted
        ? <span class="badge">Current</span> : <RollBack policy={policy} changed={changed} to={number} /> },
    ];
    return <>
      <Differences name={policy.name} revisions={revisions} query={query} />
      <Card title="Revisions, newest first">
        <Table label="Revisions" columns={columns} rows={revisions} identity={({ number }) => String(number)}
          empty="No revision is recorded yet." />
      </Card>
    </>;
  }}</Loaded>;
}

export function Policy({ query }: { query: Query }) {
  const policies = useLive(firewall.summaries, null);
  const policy = policies.data?.policy?.find((one) => one.name === query.name);
  return <Page title={`Policy ${query.name ?? ''}`} lead={policy && <AppliesTo policy={policy} />}>
    <Loaded from={policies}>{() => policy ? <>
      <Trial policy={policy} changed={policies.refresh} />
      {!policy.deleted && <PacketTest policy={policy} query={query} />}
      {policy.revision ? <History key={policy.name} policy={policy} changed={policies.refresh} query={query} /> : null}
    </> : <Empty>
      There is no policy “{query.name}”. The <a href={link('firewall')}>firewall’s page</a> lists them.
    </Empty>}</Loaded>
  </Page>;
}
