import { dapper, type Measure, PERCENTILES, type Services as Answer, type ServiceTimes } from '../api/dapper';
import { count, duration, lastHours, micros, period } from '../format';
import type { Span } from '../intervals';
import { useLive } from '../live';
import { Chart } from '../parts/Chart';
import { ADDRESS, type Field, Filters, PORT } from '../parts/Filters';
import { Gaps, NOTHING_RECORDED } from '../parts/Gaps';
import { Card, Loaded, Page } from '../parts/Layout';
import { type Column, Table } from '../parts/Table';
import { change, link, type Query, whole } from '../route';

const FIELDS: Field[] = [ADDRESS, PORT, { name: 'hours', label: 'When', kind: 'choice',
  choices: [['', 'Last hour'], ['24', 'Last day'], ['168', 'Last week']] }];
/** Each answer is summed from the history of its whole period. */
const REFRESH_MS = 60_000;
const MEASURES: [Measure, string][] = [['server-wait', 'Server wait'], ['rtt', 'RTT']];

const rank = (percent: number) => percent === 50 ? 'median' : `${percent}th`;

function OverTime({ service, answer, query }: { service: ServiceTimes; answer: Answer; query: Query }) {
  const seconds = (instant: string) => Date.parse(instant) / 1000;
  const span: Span = [seconds(answer.from), seconds(answer.to)];
  // Each step has a point at both ends, and an empty one after it unless the next step follows at once.
  const points = (service.step ?? []).flatMap((step, index, all) => {
    const [start, next] = [seconds(step.start), all[index + 1]];
    const end = Math.min(start + answer['step-seconds'], span[1]);
    const gap = next && seconds(next.start) > end + 0.001 ? [{ time: end, step: undefined }] : [];
    return [{ time: start, step }, { time: end, step }, ...gap];
  });
  const connections = link('connections', { address: service.name, hours: query.hours ?? '1', sort: 'slow-time' });
  return <Card title={`${service.name}, in steps of ${duration(1000 * answer['step-seconds'])}`}
    actions={<a href={connections}>Its connections</a>}>
    {MEASURES.map(([measure, title]) => service[`${measure}-p50-us`] === undefined
      ? <p key={measure} class="quiet">{title}: nothing was measured.</p>
      : <Chart key={measure} title={title} format={micros} height={170} span={span}
        times={points.map(({ time }) => time)} lines={PERCENTILES.map((percent) => ({ label: rank(percent),
          values: points.map(({ step }) => Number(step?.[`${measure}-p${percent}-us`]) || null) }))} />)}
  </Card>;
}

export function Services({ query }: { query: Query }) {
  const asked = { address: query.address, port: whole(query.port) };
  const hours = whole(query.hours) ?? 1;
  const services = useLive(() => {
    const to = Date.now();
    return dapper.services({ ...asked, ...lastHours(hours, to), to: new Date(to).toISOString() });
  }, [asked, hours], REFRESH_MS);
  const all = services.data?.service;
  const shown = all?.find(({ name }) => name === query.service) ?? all?.[0];
  const columns: Column<ServiceTimes>[] = [
    { title: 'Service', cell: ({ name }) => <label class="address">
      <input type="radio" name="service" checked={name === shown?.name} onChange={() => change({ service: name })} />
      {' '}{name}
    </label> },
    { title: 'Answers', cell: (service) => count(service.answers), number: true },
    ...MEASURES.flatMap(([measure, title]) => PERCENTILES.map((percent): Column<ServiceTimes> => ({ number: true,
      title: `${title}, ${rank(percent)}`, cell: (service) => micros(service[`${measure}-p${percent}-us`]) }))),
  ];
  return <Page title="Services" lead="Percentiles of the wait for each server’s answers, and of the round trip.">
    <Filters fields={FIELDS} query={query} />
    <Loaded from={services}>{(data) => <>
      <Card title={`The busiest, ${period(data)}`}>
        <Gaps answer={data} />
        <div class="short">
          <Table label="Services" columns={columns} rows={all} identity={({ name }) => name}
            empty={data['nothing-recorded'] ? NOTHING_RECORDED : 'No service that fits was measured then.'} />
        </div>
      </Card>
      {shown && <OverTime service={shown} answer={data} query={query} />}
    </>}</Loaded>
  </Page>;
}
