import type { Account, Quota, Standing } from '../api/tenants';
import { ABSENT, bytes, count, sentence } from '../format';
import { Status } from './Layout';
import type { Column } from './Table';

export const INCOMPLETE = 'A controller node did not answer, so its switches are missing.';

const percent = (value: string) => `${count(value)}%`;

export function owns({ prefix = [], vlan = [], port = [], 'absent-port': absent = [] }: Account): string {
  const ports = port.map((name) => `port ${name}${absent.includes(name) ? ' (on no connected switch)' : ''}`);
  return [...prefix, ...vlan.map((id) => `VLAN ${id}`), ...ports].join(', ');
}

export function limitOf({ quota }: Account, name: string): string {
  const line = quota.find((one) => one.name === name);
  return line ? amountOf(line) : ABSENT;
}

function amountOf({ name, limit, used }: Quota): string {
  const amount = name.endsWith('-cpu') ? percent : name.includes('bytes') ? bytes : count;
  return used === undefined ? amount(limit) : `${amount(used)} of ${amount(limit)}`;
}

function Drops({ usage }: Standing) {
  const causes = [[usage?.['over-share'], 'over its CPU share'], [usage?.['over-send-rate'], 'over its send rate'],
    [usage?.['out-of-bounds'], 'out of bounds']].filter(([packets]) => Number(packets) > 0);
  return causes.length > 0 ? <>{causes.map(([packets, why]) => <p key={why}>{count(packets)} {why}</p>)}</>
    : <>{usage ? 'None' : ABSENT}</>;
}

/** One tenant on one switch. */
export interface Placed extends Standing {
  account: Account;
}

export const placed = (account: Account): Placed[] => account.switch?.map((one) => ({ ...one, account })) ?? [];

export const STANDING: Column<Placed>[] = [
  { title: 'Switch', cell: (one) => one.id },
  { title: 'Status', cell: (one) => <>
    <Status value={one.status} /> {sentence(one.reason)}
    {one['not-enforced']?.map((what) => <p key={what} class="quiet">Not enforced: {what}</p>)}
  </> },
  { title: 'CPU now', number: true, cell: (one) => one['cpu-percent'] === undefined ? ABSENT : <>
    {percent(one['cpu-percent'])} of one core
    <p class="quiet">{limitOf(one.account, 'guaranteed-cpu')} of each guaranteed</p>
  </> },
  { title: 'Packets', number: true, cell: (one) => count(one.usage?.packets) },
  { title: 'Sent by programs', number: true, cell: (one) => bytes(one.usage?.['sent-bytes']) },
  { title: 'Dropped at a limit', cell: (one) => <Drops {...one} /> },
];

/** Each quota's title and name. */
export const QUOTAS: [string, string][] = [
  ['Programs', 'programs'],
  ['Instructions', 'instructions'],
  ['Map memory', 'map-bytes'],
  ['Rules', 'rules'],
  ['Events a second', 'events-per-second'],
  ['Sent a second', 'sent-bytes-per-second'],
  ['CPU at least', 'guaranteed-cpu'],
  ['CPU at most', 'greatest-cpu'],
];
