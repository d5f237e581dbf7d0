/** RESTCONF sends 64-bit and decimal numbers as strings. */
export type Big = string;

export class RestconfError extends Error {
  constructor(message: string, readonly tag = '') {
    super(message);
  }
}

/** The tags of our own: the whole controller is away, or one app is. */
export const AWAY = 'away';
export const NOT_RUNNING = 'not-running';

export const hasTag = (error: unknown, tag: string) => error instanceof RestconfError && error.tag === tag;

interface Errors {
  errors?: { error?: { 'error-tag'?: string; 'error-message'?: string }[] };
}

const TYPE = 'application/yang-data+json';
const TIMEOUT_MS = 60_000;
const FEATURES: Record<string, string> = {
  'oko-dapper': 'odl-oko-dapper',
  'oko-firewall': 'odl-oko-firewall',
  'oko-anti-ddos': 'odl-oko-anti-ddos',
  'oko-tenants': 'odl-oko-tenants',
  'oko-tenant': 'odl-oko-tenants',
};
const NOT_READY: Record<string, string> = {
  starting: 'The controller is restarting.',
  stopping: 'The controller is stopping or restarting.',
};

function unanswered(): never {
  throw new RestconfError('The controller does not answer. It may be restarting.', AWAY);
}

async function failure(response: Response, module: string): Promise<RestconfError> {
  const first = ((await response.json().catch(() => ({}))) as Errors).errors?.error?.[0];
  const message = first?.['error-message'] ?? `The controller answered with status ${response.status}.`;
  const condition = response.status === 503 && /^The controller is not ready: (.*)/.exec(message)?.[1];
  if (condition) {
    return new RestconfError(NOT_READY[condition] ?? `${message}.`, AWAY);
  }
  if (response.status === 401) {
    return new RestconfError('The controller no longer accepts your login. Reload the page.');
  }
  if (FEATURES[module] && /lookup for module|No implementation of RPC/i.test(message)) {
    return new RestconfError(`This app is not running. Install the Karaf feature ${FEATURES[module]}.`, NOT_RUNNING);
  }
  return new RestconfError(message, first?.['error-tag']);
}

/** Returns the one top-level member of the answer, or an empty object if there is no body. */
async function send<T>(method: string, kind: string, name: string, body?: object): Promise<T> {
  // From the origin, because fetch refuses a relative address when the page's own has a login in it.
  const response = await fetch(`${location.origin}/rests/${kind}/${name}`, {
    method,
    headers: { Accept: TYPE, ...(body && { 'Content-Type': TYPE }) },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(unanswered);
  if (!response.ok) {
    throw await failure(response, name.split(':')[0] ?? '');
  }
  const text = await response.text().catch(unanswered);
  return ((text && Object.values(JSON.parse(text) as object)[0]) || {}) as T;
}

/** A tenant's user has a tenant. */
export async function whoami(): Promise<{ tenant?: string }> {
  const response = await fetch(`${location.origin}/whoami/`, { signal: AbortSignal.timeout(TIMEOUT_MS) })
    .catch(unanswered);
  if (!response.ok) {
    throw await failure(response, '');
  }
  return await response.json().catch(unanswered) as { tenant?: string };
}

/** Calls an RPC. Inputs that are undefined or empty are left out. */
export function rpc<T = object>(name: string, input: Record<string, unknown> = {}): Promise<T> {
  const given = Object.entries(input).filter(([, value]) => value !== undefined && value !== '');
  return send('POST', 'operations', name, given.length > 0 ? { input: Object.fromEntries(given) } : undefined);
}

/** Reads a container; one with nothing in it yields an empty object. */
export async function read<T extends object>(path: string): Promise<Partial<T>> {
  try {
    return await send<T>('GET', 'data', path);
  } catch (error) {
    if (hasTag(error, 'data-missing')) {
      return {};
    }
    throw error;
  }
}

/** Reads an app's state, which is there from the moment that the app has started. */
export function readState<T extends object>(path: string): Promise<Partial<T>> {
  return send<T>('GET', 'data', path).catch((error) => {
    throw hasTag(error, 'data-missing') ? new RestconfError('This app has not started yet.', NOT_RUNNING) : error;
  });
}

/** Adds a child to a container, and fails if it has one with that key. */
export function create(path: string, body: object): Promise<object> {
  return send('POST', 'data', path, body);
}

/** Creates a container if it is absent, and keeps what is in it if not. */
export function ensure(path: string): Promise<object> {
  return send('PATCH', 'data', path, { [path]: {} });
}
