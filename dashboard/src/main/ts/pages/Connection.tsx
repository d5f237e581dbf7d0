import { dapper, type Flow, type Sample } from '../api/dapper';
import { time } from '../format';
import { useLive } from '../live';
import { Diagnosis } from '../parts/Diagnosis';
import { flowName } from '../parts/Flows';
import { Loaded, Page } from '../parts/Layout';
import { Track, useTracked } from '../parts/Tracking';
import { change, type Query } from '../route';

/** A flow of a period was last seen in that period, so its end is that of the series, which is always whole. */
function describe(flow: Flow, samples: Sample[] = []): string {
  const end = (flow['figures-of'] === 'period' && samples.at(-1)?.time) || flow['last-seen'];
  return [
    flow.live ? 'Live' : `Ended ${time(end)}`,
    flow['sender-is-server'] ? 'from the server to its client' : 'from the client to its server',
    flow.switch && `through ${flow.switch}`,
    !flow['full-tracking'] && 'counters only',
  ].filter(Boolean).join(', ');
}

export function Connection({ query }: { query: Query }) {
  const asked = { id: query.id ?? '', from: query.from, to: query.to };
  const live = useLive(() => dapper.flow(asked), asked);
  const tracked = useTracked();
  const flow = live.data?.flow;
  return <Page title={flow ? flowName(flow) : 'Connection'} lead={flow && describe(flow, live.data?.sample)}
    actions={flow && <Track address={flow['sender-is-server'] ? flow.dst : flow.src} tracked={tracked} />}>
    <Loaded from={live}>{(data) => <Diagnosis flow={data.flow} samples={data.sample}
      zoom={{ from: query.from, to: query.to }} onZoom={(zoom) => change({ ...zoom })} />}</Loaded>
  </Page>;
}
