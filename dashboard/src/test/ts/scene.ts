import assert from 'node:assert/strict';
import { once } from 'node:events';

type Fact = 'DASHBOARD' | `${User}_PASSWORD` | 'SWITCH' | 'SECOND_SWITCH' | 'SINCE' | 'MARKUP' | 'CAPTURE'
  | 'BURSTS';

/** What a test in system-tests has set up around the specs. */
export function given(name: Fact): string {
  const value = process.env[`OKO_${name}`];
  if (!value) {
    throw new Error(`OKO_${name} is not set. The system tests run the specs.`);
  }
  return value;
}

/** Sends a request to RESTCONF as the administrator, past the browser. */
export async function restconf(method: string, path: string, body: object): Promise<void> {
  const response = await fetch(new URL(`/rests/${path}`, given('DASHBOARD')), {
    method,
    headers: { 'Content-Type': 'application/json',
      Authorization: `Basic ${Buffer.from(`admin:${given('ADMIN_PASSWORD')}`).toString('base64')}` },
    body: JSON.stringify(body),
  });
  assert.ok(response.ok, await response.text());
}

export const rpc = (name: string, input: object) => restconf('POST', `operations/${name}`, { input });

/** Has the system test do something to the controller or the switch, and waits until it has. */
export async function happens(step: string): Promise<void> {
  console.log(`step: ${step}`);
  await once(process.stdin.resume(), 'data');
  process.stdin.pause();
}

export type User = 'ADMIN' | 'VIEWER' | 'ALICE';

export const CLIENT = '10.77.1.1';
export const SLOW_SENDER = '10.77.0.2:8000 → 10.77.1.1:40000';
export const LOSSY_PATH = '10.77.0.2:8001 → 10.77.1.1:40000';
export const SLOW_READER = '[2001:db8:77::2]:8002 → [2001:db8:77:1:a1b2:c3d4:e5f6:789a]:40000';

/** Waits two seconds for its server, and loses four segments between the two switches. */
export const SLOW_ANSWER = '10.79.0.2:8443 → 10.79.1.1:44000';
export const REFUSED = '10.79.1.2:45000 → 10.79.0.2:8444';

/** Each of its addresses .1 to .30 has got ten times that many bytes, and keeps its connection open. */
export const IDLE_CLIENTS = '10.77.2.0/24';

export const FLOODED = '10.77.0.80';
export const FLOOD_SIGNATURE = '4:64:0:0:512,0:::0';
