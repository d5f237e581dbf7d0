type Amount = number | string | null | undefined;

export const ABSENT = '–';
export const HOUR = 3_600_000;

export const lastHours = (hours: number, now = Date.now()) => ({ from: new Date(now - hours * HOUR).toISOString() });

function scaled(value: Amount, units: string[]): string {
  if (value === undefined || value === null) {
    return ABSENT;
  }
  let amount = Number(value);
  let unit = 0;
  while (amount >= 999.5 && unit < units.length - 1) {
    amount /= 1000;
    unit++;
  }
  return `${count(Number(amount.toPrecision(3)))}\u00a0${units[unit]}`;
}

export const count = (value: Amount) => value === undefined || value === null ? ABSENT : Number(value).toLocaleString();
export const bytes = (value: Amount) => scaled(value, ['B', 'kB', 'MB', 'GB', 'TB']);
export const rate = (value: Amount) => scaled(value, ['bit/s', 'kbit/s', 'Mbit/s', 'Gbit/s']);
export const micros = (value: Amount) => scaled(value, ['µs', 'ms', 's']);

export function duration(milliseconds: Amount): string {
  const minutes = Number(milliseconds) / 60_000;
  if (minutes >= 120) {
    return `${Math.round(minutes / 60)}\u00a0h`;
  }
  return minutes >= 2 ? `${Math.round(minutes)}\u00a0min` : scaled(milliseconds, ['ms', 's']);
}

/** In the browser's time zone, without the date if that is today. */
export function time(instant: string | undefined): string {
  if (instant === undefined) {
    return ABSENT;
  }
  const date = new Date(instant);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, { dateStyle: today ? undefined : 'medium', timeStyle: 'medium' });
}

/** An absent end is open, and so is the start of 1970. */
export function period({ from, to }: { from?: string; to?: string }): string {
  return `${from && Date.parse(from) !== 0 ? `from ${time(from)} ` : ''}until ${to ? time(to) : 'now'}`;
}

export function endpoint(address: string, port?: number): string {
  return port === undefined ? address : `${address.includes(':') ? `[${address}]` : address}:${port}`;
}

/** Turns an enumeration's name into words. */
export function words(name: string | undefined): string {
  return name ? name.charAt(0).toUpperCase() + name.slice(1).replaceAll('-', ' ') : ABSENT;
}

/** The controller words its reasons as clauses. */
export function sentence(clause: string | undefined): string {
  return clause ? `${clause.charAt(0).toUpperCase()}${clause.slice(1).replace(/\.$/, '')}.` : '';
}

/** The address in pasted text, which may have quotes or brackets around it, and the port after it if it has one. */
export function pasted(text: string): { address: string; port?: string } {
  const bare = text.replace(/[\s\u200b"'‘’“”]/g, '').toLowerCase();
  const [, address = bare, port] = /^\[(.*)\](?::(\d+))?$/.exec(bare) ?? /^([\d.]+\.\d+):(\d+)$/.exec(bare) ?? [];
  return { address, port };
}

/** A bare address stands for one host. */
export function asPrefix(address: string): string {
  return address.includes('/') ? address : `${address}/${address.includes(':') ? 128 : 32}`;
}

const STAGES = new Map([
  ['anti-ddos', 'Anti-DDoS'],
  ['syn-arrived', 'Dapper’s SYNs in'],
  ['syn-passed', 'Dapper’s SYNs out'],
]);

export const stageName = (name: string) => STAGES.get(name) ?? words(name);

/** The first few names, and how many more there are. */
export function some(names: string[], total = names.length): string {
  const first = names.slice(0, 3);
  return first.join(', ') + (total > first.length ? ` and ${count(total - first.length)} more` : '');
}
