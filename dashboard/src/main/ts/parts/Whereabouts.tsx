import type { Flow, Leg, Phase } from '../api/dapper';
import { count, duration, micros } from '../format';
import { lifetimeOf } from './Flows';
import { Card } from './Layout';
import { type Column, Table } from './Table';

const PHASES: [Phase, string][] = [
  ['connecting', 'Connecting'],
  ['server-wait', 'Waiting for the server'],
  ['transfer', 'Transfer'],
  ['client-wait', 'Waiting for the client'],
];

/** Where the connection's time went. A switch that sees one direction cannot tell. */
export function TimeSplit({ flow }: { flow: Flow }) {
  const spent = (phase: Phase) => Number(flow[`${phase}-us`] ?? 0);
  const total = PHASES.reduce((sum, [phase]) => sum + spent(phase), 0);
  return total === 0 ? null : <Card title={`Where the time went, ${lifetimeOf(flow)}`}>
    <dl class="split">
      {PHASES.map(([phase, name]) => <div key={phase}>
        <dt>{name}</dt>
        <dd><span class="bar" style={{ width: `${100 * spent(phase) / total}%` }} /></dd>
        <dd class="number">
          {duration(spent(phase) / 1000)} <span class="quiet">{Math.round(100 * spent(phase) / total)}%</span>
        </dd>
      </div>)}
    </dl>
  </Card>;
}

const LEGS: Column<Leg>[] = [
  { title: 'Between', cell: (leg) => `${leg.from ?? 'The sender'} and ${leg.to ?? 'the receiver'}` },
  { title: 'Round trip', cell: (leg) => micros(leg['rtt-us']), number: true },
  { title: 'Of that in queues', cell: (leg) => micros(leg['queueing-us']), number: true },
  { title: 'Segments lost', cell: (leg) => count(leg['lost-segments']), number: true },
];

/** Where on the path loss and delay arise. */
export function Path({ flow }: { flow: Flow }) {
  return !flow.leg && !flow.where ? null : <Card title={`Loss and delay along the path, ${lifetimeOf(flow)}`}>
    {flow.where && <p>{flow.where}</p>}
    {flow.leg && <Table label="Path" columns={LEGS} rows={flow.leg} empty="" />}
  </Card>;
}
