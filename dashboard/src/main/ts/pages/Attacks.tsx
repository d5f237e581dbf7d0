import { useEffect, useState } from 'preact/hooks';
import { antiDdos, type Attack, type Mitigation, type Service, type Share } from '../api/antiDdos';
import { download, fromBase64 } from '../files';
import { ABSENT, count, duration, rate, sentence, time, words } from '../format';
import { useLive } from '../live';
import { Chart } from '../parts/Chart';
import { Mitigate, Protect } from '../parts/Defend';
import { Action, Card, Loaded, Page, Status, Warning } from '../parts/Layout';
import { type Column, PAGE_SIZE, Pager, Table } from '../parts/Table';
import { type Query, whole } from '../route';

const CHART_SECONDS = 300;
/** Readings that are further apart have a pause or an outage between them. */
const GAP_SECONDS = 6;

const kindOf = (kind: string) => kind === 'fragment' ? 'Fragment' : kind.toUpperCase();

function Target({ mitigation }: { mitigation: Mitigation }) {
  return <>
    {mitigation.signature ? <code>{mitigation.signature}</code> : `${kindOf(mitigation.kind)} packets`}
    {mitigation.os && <p class="quiet">Looks like {mitigation.os}</p>}
  </>;
}

/** What became of a signature, in an attack's record. */
function Outcome({ mitigation: { state, installed, dropped } }: { mitigation: Mitigation }) {
  return <p class="quiet">{words(state)}, {installed ? `${count(dropped)} dropped` : 'never applied'}</p>;
}

const REMARKS = new Map([
  ['bypassed', 'The flood skips it'],
  ['unconfirmed', 'No connected switch has confirmed it'],
]);

function Standing({ mitigation: one }: { mitigation: Mitigation }) {
  return <>
    <Status value={one.state} />
    {REMARKS.has(one.state) && <p class="quiet">{REMARKS.get(one.state)}</p>}
    {one['decide-by'] && <p class="quiet">
      Without an answer it is {one['unanswered-action'] === 'reject' ? 'rejected' : 'applied'}
      {' '}at {time(one['decide-by'])}
    </p>}
    {one.expires && <p class="quiet">until {time(one.expires)}</p>}
    {one.escalation && <p class="quiet">
      {one.escalation.method === 'flowspec' ? 'FlowSpec' : 'Blackhole'} {one.announced
        ? `until ${time(one.escalation.until)}` : 'has reached no router'}
    </p>}
  </>;
}

/** A value that hardly stands out, as among forged sources, is left out. */
function Top({ title, shares }: { title: string; shares: Share[] | undefined }) {
  const top = shares?.filter(({ share }) => Number(share) >= 5).slice(0, 3) ?? [];
  return top.length === 0 ? null : <p class="quiet">
    {title} {top.map(({ value, share }) => `${value} (${Math.round(Number(share))}%)`).join(', ')}
  </p>;
}

async function saveSamples(attack: Attack) {
  const { pcap } = await antiDdos.capture(attack.id);
  return pcap ? download(`attack-${attack.id}.pcap`, fromBase64(pcap)) : 'No packet was kept.';
}

export const ATTACKS: Column<Attack>[] = [
  { title: 'Flood', cell: (attack) => <>
    <strong>
      {attack.vector?.map(({ name }) => name).join(', ')} {attack.direction === 'outbound' ? 'from' : 'on'}
      {' '}{attack.service}
    </strong>
    <p class="quiet">{attack.victim?.slice(0, 3).join(', ')}{(attack.victim?.length ?? 0) > 3 && ' and more'}</p>
    <Top title="From" shares={attack['top-source']} /><Top title="To port" shares={attack['top-port']} />
  </> },
  { title: 'Start', cell: (attack) => time(attack.start) },
  { title: 'End', cell: (attack) => attack.end ? time(attack.end) : <Status value="under-way" /> },
  { title: 'Peak a second', number: true, cell: (attack) => <>
    {count(attack['peak-rate'])}{attack['peak-bit-rate'] && <p class="quiet">{rate(attack['peak-bit-rate'])}</p>}
  </> },
  { title: 'Mitigated in', number: true, cell: ({ start, mitigated }) =>
    start && mitigated ? duration(Math.max(0, Date.parse(mitigated) - Date.parse(start))) : ABSENT },
  { title: 'Dropped', number: true, cell: (attack) => <>
    {count(attack.dropped)}
    {attack['dropped-by']?.filter(({ name }) => name !== 'mitigations').map(({ name, packets }) =>
      <p key={name} class="quiet">
        {name === 'firewall' ? `and ${count(packets)} by the firewall` : `${count(packets)} by SYN cookies`}
      </p>)}
  </> },
  { title: 'Signatures', cell: (attack) => attack.mitigation?.map((one) =>
    <div key={one.id}><Target mitigation={one} /><Outcome mitigation={one} /></div>) ?? ABSENT },
  { title: 'Samples', cell: (attack) => <Action label="Save pcap" run={() => saveSamples(attack)} /> },
];

const SERVICES: Column<Service>[] = [
  { title: 'Service', cell: (service) => <strong>{service.name}</strong> },
  { title: 'Condition', cell: (service) => <>
    <Status value={service.unwatched ? 'not-watched' : service.condition} />
    {service.unwatched && service.condition === 'under-attack' && <p class="quiet">Under attack when last seen</p>}
    {service['syn-cookies'] && <p class="quiet">Giving SYN cookies</p>}
  </> },
  { title: 'In', cell: (service) => rate(service.traffic?.['in-bit-rate']), number: true },
  { title: 'Out', cell: (service) => rate(service.traffic?.['out-bit-rate']), number: true },
  { title: 'Top talkers, without drops', cell: (service) => service.traffic?.['top-talker']?.slice(0, 3).map((talker) =>
    <div key={talker.address}>{talker.address} <span class="quiet">{rate(talker['bit-rate'])}</span></div>) ?? ABSENT },
  { title: 'SYNs a second', cell: (service) => count(service['syn-rate']), number: true },
  { title: 'Normal', cell: (service) => count(service['normal-rate']), number: true },
  { title: 'Threshold', cell: (service) => count(service.threshold), number: true },
];

/** The busiest service's rate since the page was opened. */
function RateChart({ services }: { services: Service[] }) {
  const [history, setHistory] = useState<{ time: number; services: Service[] }[]>([]);
  useEffect(() => {
    const now = Date.now() / 1000;
    setHistory((old) => [...old.filter((point) => point.time > now - CHART_SECONDS),
      ...now - (old.at(-1)?.time ?? now) > GAP_SECONDS ? [{ time: now - 1, services: [] }] : [],
      { time: now, services }]);
  }, [services]);
  const busiest = history.flatMap((point) => point.services)
    .reduce((most, one) => Number(one['syn-rate']) > Number(most?.['syn-rate'] ?? 0) ? one : most, services[0]);
  const line = (label: string, field: 'syn-rate' | 'threshold') => ({ label, values: history
    .map((point) => point.services.find((one) => one.name === busiest?.name)?.[field])
    .map((value) => value === undefined ? null : Number(value)) });
  const start = history[0]?.time ?? Date.now() / 1000;
  return <Chart title={`SYNs a second to “${busiest?.name}”, since this page was opened`} format={count} height={140}
    times={history.map((point) => point.time)} span={[start, Math.max(start + 30, history.at(-1)?.time ?? 0)]}
    lines={[line('SYNs', 'syn-rate'), line('Threshold', 'threshold')]} />;
}

function Decisions({ mitigation: { id, state, service }, changed }: { mitigation: Mitigation; changed: () => void }) {
  const installed = ['active', 'installing', 'bypassed', 'unconfirmed'].includes(state);
  return <div class="actions">
    {['monitored', 'awaiting-approval', 'rejected'].includes(state)
      && <Action primary label="Approve" run={() => antiDdos.approve(id).then(changed)} />}
    {(installed || state === 'awaiting-approval') && <Action label={installed ? 'Withdraw' : 'Reject'}
      question={installed ? `Let these packets reach ${service} again?` : undefined}
      run={() => antiDdos.withdraw(id).then(changed)} />}
  </div>;
}

function Mitigations({ services }: { services: Service[] | undefined }) {
  const mitigations = useLive(antiDdos.mitigations, null);
  const columns: Column<Mitigation>[] = [
    { title: 'Packets', cell: (one) => <>
      <Target mitigation={one} />
      <p class="quiet">{sentence(one.reason)}</p>
    </> },
    { title: 'Service', cell: (one) => one.service },
    { title: 'State', cell: (one) => <Standing mitigation={one} /> },
    { title: 'Treatment', cell: (one) =>
      one['rate-limit'] ? `Limit to ${count(one['rate-limit'])} a second` : words(one.treatment) },
    { title: 'Normal packets hit', cell: (one) => one.collateral ? `${count(one.collateral)}%` : ABSENT, number: true },
    { title: 'Dropped', cell: (one) => count(one.dropped), number: true },
    { title: 'Decision', cell: (one) => <Decisions mitigation={one} changed={mitigations.refresh} /> },
  ];
  return <Card title="Mitigations">
    <Loaded from={mitigations}>{(data) => <Table label="Mitigations" columns={columns} rows={data.mitigation}
      identity={(one) => one.id} empty="Nothing is being dropped, and nothing waits for approval." />}</Loaded>
    {services && <Mitigate services={services} changed={mitigations.refresh} />}
  </Card>;
}

export function Attacks({ query }: { query: Query }) {
  const state = useLive(antiDdos.state, null);
  const history = useLive(() => antiDdos.attacks({ offset: whole(query.offset), limit: PAGE_SIZE }), query);
  return <Page title="Attacks" lead="Floods against the protected services, and what the switches do about them.">
    <Mitigations services={state.data?.service} />
    <Card title="Protected services">
      <Loaded from={state}>{(data) => <>
        {data.switch?.filter((one) => one.error && one.status !== 'bypassed').map((one) =>
          <Warning key={one.id}>{one.id}: {sentence(one.error)}</Warning>)}
        <Table label="Services" columns={SERVICES} rows={data.service} empty="No service is protected." />
        <Protect changed={state.refresh} />
        {data.service && <RateChart services={data.service} />}
      </>}</Loaded>
    </Card>
    <Card title="History">
      <Loaded from={history}>{(data) => <>
        <Table label="Attacks" columns={ATTACKS} rows={data.attack} identity={(attack) => attack.id}
          empty="No attack has been seen." />
        <Pager total={data.total} query={query} />
      </>}</Loaded>
    </Card>
  </Page>;
}
