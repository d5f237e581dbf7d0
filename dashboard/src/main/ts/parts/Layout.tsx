import type { ComponentChildren } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import { Surveyed } from '../coverage';
import { words } from '../format';
import { type Live, messageOf } from '../live';

interface Titled {
  title: string;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Page({ title, lead, actions, children }: Titled & { lead?: ComponentChildren }) {
  useEffect(() => {
    document.title = `${title} · Oko`;
  }, [title]);
  return <>
    <div class="heading">
      <div><h1>{title}</h1>{lead && <p class="quiet">{lead}</p>}</div>
      {actions && <div class="actions">{actions}</div>}
    </div>
    {children}
  </>;
}

export function Card({ title, actions, children }: Titled) {
  return <section class="card">
    <div class="heading"><h2>{title}</h2>{actions && <div class="actions">{actions}</div>}</div>
    {children}
  </section>;
}

export function Empty({ children }: { children: ComponentChildren }) {
  return <p class="empty">{children}</p>;
}

export function Warning({ children }: { children: ComponentChildren }) {
  return children ? <p class="notice warn"><strong>Warning.</strong> {children}</p> : null;
}

export function Failure({ children }: { children: ComponentChildren }) {
  return <p class="notice bad" role="alert"><strong>Error.</strong> {children}</p>;
}

/** The loading and error states around some data. After an error the last data stays, and is marked as old. */
export function Loaded<T>({ from, children }: { from: Live<T>; children: (data: T) => ComponentChildren }) {
  // The status bar says once for the whole page that the controller is away.
  const said = useContext(Surveyed)?.away && from.away;
  return <>
    {said && !from.data && <Empty>This cannot be shown until the controller is back.</Empty>}
    {from.error && !said && <Failure>
      {from.error} {from.data && 'What you see is out of date. '}
      <button type="button" onClick={from.refresh}>Try again</button>
    </Failure>}
    {from.data ? <div class="loaded" aria-busy={from.superseded}>{children(from.data)}</div>
      : !from.error && <p class="empty loading" role="status">Loading…</p>}
  </>;
}

const TONES: [string, string, string[]][] = [
  ['good', '✓', ['active', 'ready', 'normal', 'enforcing', 'accept', 'allow', 'over']],
  ['bad', '✕', ['failed', 'under-attack', 'wrong-port', 'drop', 'deny', 'under-way', 'drops-all']],
  ['warn', '!', ['awaiting-approval', 'needs-acknowledgement', 'log-only', 'flash-crowd', 'bypassed', 'unconfirmed',
    'not-watched', 'would-drop', 'would-reject']],
];

export function Status({ value }: { value: string | undefined }) {
  const [tone, mark] = TONES.find(([, , values]) => values.includes(value ?? '')) ?? ['', ''];
  return <span class={`badge ${tone}`}>{mark && <span aria-hidden="true">{mark} </span>}{words(value)}</span>;
}

export function Facts({ facts }: { facts: [string, ComponentChildren][] }) {
  return <dl class="facts">{facts.map(([name, value]) => <div key={name}><dt>{name}</dt><dd>{value}</dd></div>)}</dl>;
}

interface ActionProps {
  label: string;
  /** Asked before the action runs. */
  question?: string;
  primary?: boolean;
  /** May return a sentence that says what happened. */
  run: () => Promise<string | void>;
}

export function Action({ label, question, primary, run }: ActionProps) {
  const [state, setState] = useState<{ busy?: boolean; done?: string | void; error?: string }>({});
  const start = () => {
    if (!state.busy && (!question || confirm(question))) {
      setState({ busy: true });
      run().then((done) => setState({ done }), (error) => setState({ error: messageOf(error) }));
    }
  };
  return <span class="action">
    <button type="button" class={primary ? 'primary' : ''} aria-disabled={state.busy} onClick={start}>{label}</button>
    <span role="status" class={state.error ? 'failed' : 'quiet'}>
      {state.error ? `Failed: ${state.error}` : state.done ?? ''}
    </span>
  </span>;
}
