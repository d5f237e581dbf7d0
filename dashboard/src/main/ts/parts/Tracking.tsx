import { dapper, type Tracked } from '../api/dapper';
import { asPrefix, time } from '../format';
import { type Live, SELDOM, useLive } from '../live';
import { link } from '../route';
import { Action } from './Layout';

/** The addresses whose connections are tracked in full now. */
export const useTracked = () => useLive(async () => (await dapper.overview()).tracked ?? [], null, SELDOM);

/** One spelling for each prefix. A URL has one for each IPv6 address. */
function canonical(text: string): string {
  const [address = '', length] = asPrefix(text).split('/');
  const url = `${location.protocol}//[${address}]`;
  return `${URL.canParse(url) ? new URL(url).hostname : address}/${length}`;
}

const isFor = (address: string) => (entry: Tracked) => canonical(entry.address) === canonical(address);
const howLong = ({ until }: Tracked) => until ? `until ${time(until)}` : 'with no end';

export function Track({ address, tracked }: { address: string; tracked: Live<Tracked[]> }) {
  const entry = tracked.data?.find(isFor(address));
  return <>
    <span role="status" class="quiet">{entry && `Tracked in full ${howLong(entry)}.`}</span>
    <Action key={address} label={entry ? 'Stop tracking' : `Track ${address} for an hour`}
      run={() => dapper.track(address, entry ? 0 : 60).then(tracked.refresh)} />
  </>;
}

export function TrackedList({ tracked, except }: { tracked: Live<Tracked[]>; except?: string }) {
  const entries = tracked.data?.filter((entry) => !except || !isFor(except)(entry)) ?? [];
  return entries.length === 0 ? null : <p class="quiet actions">
    Tracked in full: {entries.map((entry) => <span key={entry.address}>
      <a class="address" href={link('search', { address: entry.address })}>{entry.address}</a> {howLong(entry)}
    </span>)}
  </p>;
}
