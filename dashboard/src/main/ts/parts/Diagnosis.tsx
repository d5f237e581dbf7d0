import { useState } from 'preact/hooks';
import type { Flow, Limit, Sample } from '../api/dapper';
import { bytes, count, micros, rate, time, words } from '../format';
import { endOf, follows, overlaps, pointsOf, type Span, startOf } from '../intervals';
import { Chart, GUTTERS, type Line } from './Chart';
import { Finding, Measurements } from './Finding';
import { failureOf, MARKS, type Period, Verdict } from './Flows';
import { Card, Empty } from './Layout';
import { type Column, Table } from './Table';
import { Path, TimeSplit } from './Whereabouts';

const peak = (line: Line) => Math.max(...line.values.map((value) => value ?? 0));

function median(line: Line): number | undefined {
  const known = line.values.filter((value) => value !== null);
  return known.sort((a, b) => a - b)[known.length >> 1];
}

/** On a linear scale, a wide-open receive window or the first burst would press the rest of its chart flat. */
const dwarfs = (large: number, small = 0) => small > 0 && large > 8 * small;

interface Stretch {
  from: number;
  to: number;
  limit: Limit;
  cause?: string;
}

/** Joins neighbouring intervals that have the same verdict. */
function stretches(samples: Sample[]): Stretch[] {
  const all: Stretch[] = [];
  for (const [index, sample] of samples.entries()) {
    const [last, before] = [all.at(-1), samples[index - 1]];
    if (last?.limit === sample.limit && before && follows(before, sample)) {
      last.to = endOf(sample);
    } else {
      all.push({ from: startOf(sample), to: endOf(sample), limit: sample.limit, cause: sample.cause });
    }
  }
  return all;
}

function Band({ samples, span: [from, to] }: { samples: Sample[]; span: Span }) {
  const percent = (instant: number) => 100 * Math.min(1, Math.max(0, (instant - from) / (to - from)));
  return <figure class="chart">
    <figcaption>Limited by</figcaption>
    <div class="band" style={{ marginLeft: `${GUTTERS.left}px`, marginRight: `${GUTTERS.right}px` }}>
      {stretches(samples).filter((part) => part.to > from && part.from < to).map((part) =>
        <div key={part.from} class={`fill ${part.limit}`} title={`${words(part.limit)}: ${part.cause ?? ''}`}
          style={{ left: `${percent(part.from)}%`, right: `${100 - percent(part.to)}%` }}>
          <span><span aria-hidden="true">{MARKS[part.limit]} </span>{words(part.limit)}</span>
        </div>)}
    </div>
  </figure>;
}

const INTERVALS: Column<Sample>[] = [
  { title: 'Until', cell: (sample) => time(sample.time) },
  { title: 'Limited by', cell: (sample) => <><Verdict limit={sample.limit} /> {sample.cause}</> },
  { title: 'In flight', cell: (sample) => bytes(sample['flight-bytes']), number: true },
  { title: 'Congestion window', cell: (sample) => bytes(sample['congestion-window-bytes']), number: true },
  { title: 'Receive window', cell: (sample) => bytes(sample['receive-window-bytes']), number: true },
  { title: 'RTT', cell: (sample) => micros(sample['rtt-us']), number: true },
  { title: 'Goodput', cell: (sample) => rate(sample['goodput-bps']), number: true },
  { title: 'Resent', cell: (sample) => count(sample.retransmissions), number: true },
];

interface TimelineProps {
  samples?: Sample[];
  zoom: Period;
  onZoom: (zoom: Period) => void;
}

/** The part of `whole` that lies in the period, unless that is all or none of it. */
function within([start, end]: Span, { from, to }: Period): Span | undefined {
  const part: Span = [Math.max(start, Date.parse(from ?? '') / 1000 || start),
    Math.min(end, Date.parse(to ?? '') / 1000 || end)];
  return part[0] < part[1] && (part[0] > start || part[1] < end) ? part : undefined;
}

function Timeline({ samples = [], zoom, onZoom }: TimelineProps) {
  const [listed, setListed] = useState(false);
  const [first, last] = [samples[0], samples.at(-1)];
  if (!first || !last) {
    return <Card title="Timeline"><Empty>No interval has been recorded for this connection.</Empty></Card>;
  }
  const whole: Span = [startOf(first), Math.max(endOf(last), startOf(first) + 0.001)];
  const span = within(whole, zoom) ?? whole;
  const instant = (seconds: number) => new Date(seconds * 1000).toISOString();
  const points = pointsOf(samples);
  const shared = { times: points.map((point) => point.time), span,
    onZoom: ([from, to]: Span) => onZoom({ from: instant(from), to: instant(to) }) };
  const line = (label: string, field: keyof Sample): Line =>
    ({ label, values: points.map(({ sample }) => sample?.[field] === undefined ? null : Number(sample[field])) });
  const flight = line('In flight', 'flight-bytes');
  const congestion = line('Congestion window', 'congestion-window-bytes');
  const receive = line('Receive window', 'receive-window-bytes');
  const goodput = line('Goodput', 'goodput-bps');
  return <Card title="Timeline" actions={zoom.from || zoom.to
    ? <button type="button" onClick={() => onZoom({ from: '', to: '' })}>Show all the time</button>
    : <span class="quiet wide">Drag to zoom. Click a name to hide its line.</span>}>
    <Band samples={samples} span={span} />
    <Chart {...shared} title="Data in flight, against both windows" format={bytes} height={190}
      logarithmic={dwarfs(peak(receive), peak(flight))} lines={[flight, congestion, receive]} />
    <Chart {...shared} title="Round-trip time" format={micros} lines={[line('RTT', 'rtt-us')]} />
    <Chart {...shared} title="Goodput" format={rate}
      logarithmic={dwarfs(peak(goodput), median(goodput))} lines={[goodput]} />
    <Chart {...shared} title="Losses and stalls" format={count} height={100}
      lines={[line('Retransmissions', 'retransmissions'), line('Zero windows', 'zero-windows')]} />
    <details onToggle={(event) => setListed(event.currentTarget.open)}>
      <summary>The same as a table</summary>
      {listed && <Table label="Intervals" columns={INTERVALS} rows={samples.filter(overlaps(span))}
        empty="It carried no data in this time." />}
    </details>
  </Card>;
}

/** The verdict on one flow, with its evidence. */
export function Diagnosis({ flow, ...timeline }: { flow: Flow } & TimelineProps) {
  return <>
    <Finding flow={flow} asked={timeline.zoom} />
    <TimeSplit flow={flow} />
    {!failureOf(flow) && <>
      <Path flow={flow} />
      <Timeline key={flow.id} {...timeline} />
      <Measurements flow={flow} />
    </>}
  </>;
}
