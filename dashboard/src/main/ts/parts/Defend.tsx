import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { antiDdos, type Service } from '../api/antiDdos';
import { asPrefix, pasted, time } from '../format';
import { messageOf } from '../live';

type Typed = (name: string) => string;

interface FormProps {
  verb: string;
  /** Returns a sentence that says what happened. */
  run: (typed: Typed) => Promise<string>;
  children: ComponentChildren;
}

/** What was typed stays after a refusal, so that it can be mended. */
export function Form({ verb, run, children }: FormProps) {
  const [state, setState] = useState<{ busy?: boolean; done?: string; error?: string }>({});
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    const data = new FormData(form);
    if (!state.busy) {
      setState({ busy: true });
      run((name) => (data.get(name) as string).trim()).then((done) => {
        form.reset();
        setState({ done });
      }, (error) => setState({ error: messageOf(error) }));
    }
  };
  return <form class="filters" aria-label={verb} onSubmit={submit}>
    {children}
    <button type="submit" aria-disabled={state.busy}>{verb}</button>
    <span role="status" class={state.error ? 'failed' : 'quiet'}>
      {state.error ? `Failed: ${state.error}` : state.done ?? ''}
    </span>
  </form>;
}

export function Protect({ changed }: { changed: () => void }) {
  const protect = async (typed: Typed) => {
    await antiDdos.protect({ name: typed('name'), mode: typed('mode'), vectors: 'all',
      prefix: typed('prefixes').split(/[\s,;]+/).filter(Boolean).map((text) => asPrefix(pasted(text).address)) });
    changed();
    return `${typed('name')} is stored, and goes to every switch.`;
  };
  return <Form verb="Protect" run={protect}>
    <label>Name<input name="name" required spellcheck={false} autocapitalize="off" /></label>
    <label>Prefixes<input name="prefixes" required spellcheck={false} placeholder="192.0.2.0/24" /></label>
    <label>Mode<select name="mode">
      <option value="automatic">Stop floods</option>
      <option value="approval">Ask first</option>
      <option value="monitor">Only report</option>
    </select></label>
  </Form>;
}

export function Mitigate({ services, changed }: { services: Service[]; changed: () => void }) {
  const mitigate = async (typed: Typed) => {
    const added = await antiDdos.add({ service: typed('service'), signature: typed('signature'),
      'rate-limit': typed('limit') && Number(typed('limit')), duration: 60 * Number(typed('minutes') || 10) });
    changed();
    return `Added until ${time(added.expires)}.`;
  };
  return <Form verb="Mitigate" run={mitigate}>
    <label>Service<select name="service">
      {services.map(({ name }) => <option key={name}>{name}</option>)}
    </select></label>
    <label>Signature<input name="signature" required spellcheck={false} autocapitalize="off"
      placeholder="udp source-port=123" /></label>
    <label>Let through a second<input name="limit" type="number" min={1} placeholder="None" /></label>
    <label>Minutes<input name="minutes" type="number" min={1} max={1092} placeholder="10" /></label>
  </Form>;
}
