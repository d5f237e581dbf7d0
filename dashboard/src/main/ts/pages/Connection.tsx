import { dapper, type Flow } from '../api/dapper';
import { time } from '../format';
import { useLive } from '../live';
import { Diagnosis } from '../parts/Diagnosis';
import { flowName } from '../parts/Flows';
import { Loaded, Page } from '../parts/Layout';
import { Track, useTracked } from '../parts/Tracking';
import { change, type Query } from '../route';

function describe(flow: Flow): string {
  return [
    flow.live ? 'Live' : `Ended ${time(flow['last-seen'])}`,
    flow['sender-is-server'] ? 'from the server to its client' : 'from the client to its server',
    flow.switch && `through ${flow.switch}`,
    !flow['full-tracking'] && 'counters only',
  ].filter(Boolean).join(', ');
}

export function Connection({ query }: { query: Query }) {
  const live = useLive(() => dapper.flow(query.id ?? ''), query.id);
  const tracked = useTracked();
  const flow = live.data?.flow;
  return <Page title={flow ? flowName(flow) : 'Connection'} lead={flow && describe(flow)}
    actions={flow && <Track address={flow['sender-is-server'] ? flow.dst : flow.src} tracked={tracked} />}>
    <Loaded from={live}>{(data) => <Diagnosis flow={data.flow} samples={data.sample}
      zoom={{ from: query.from, to: query.to }} onZoom={(zoom) => change({ ...zoom })} />}</Loaded>
  </Page>;
}
