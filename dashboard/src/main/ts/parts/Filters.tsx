import { useLayoutEffect, useRef } from 'preact/hooks';
import { pasted } from '../format';
import { type Query, refilter } from '../route';

export interface Field {
  name: string;
  label: string;
  kind: 'address' | 'port' | 'number' | 'time' | 'choice';
  /** Values and their labels. The first is the default. */
  choices?: [string, string][];
  /** Of an address: the field that takes a port which is typed after it. */
  port?: string;
  /** Of a time: it ends a period, which then holds the whole of its minute. */
  end?: boolean;
}

export const ADDRESS: Field = { name: 'address', label: 'Address or prefix', kind: 'address', port: 'port' };
export const PORT: Field = { name: 'port', label: 'Port', kind: 'port' };

/** The chosen switch stays on offer after it has left, because its rows do. */
export function switchField(connected: string[], query: Query): Field {
  const ids = new Set([...connected, ...query.switch ? [query.switch] : []]);
  return { name: 'switch', label: 'Switch', kind: 'choice',
    choices: [['', 'All'], ...[...ids].sort().map((id): [string, string] => [id, id])] };
}

/** An instant as a datetime-local input holds it. */
function localTime(instant: string | undefined): string {
  const date = new Date(instant ?? NaN);
  return isNaN(date.getTime()) ? ''
    : new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function Input({ field, value }: { field: Field; value: string | undefined }) {
  const input = useRef<HTMLInputElement>(null);
  // Only a change of the query replaces what was typed; a live update must not.
  useLayoutEffect(() => {
    if (input.current) {
      input.current.value = field.kind === 'time' ? localTime(value) : value ?? '';
    }
  }, [value]);
  switch (field.kind) {
    case 'choice':
      return <select name={field.name} onChange={(event) => event.currentTarget.form?.requestSubmit()}>
        {field.choices?.map(([choice, label]) =>
          <option key={choice} value={choice} selected={choice === (value ?? '')}>{label}</option>)}
      </select>;
    case 'time':
      return <input ref={input} name={field.name} type="datetime-local" />;
    case 'port':
      return <input ref={input} name={field.name} type="number" min={0} max={65535} />;
    case 'number':
      return <input ref={input} name={field.name} type="number" min={0} />;
    case 'address':
      return <input ref={input} name={field.name} spellcheck={false} autocapitalize="off" />;
  }
}

function valueOf(field: Field, typed: string): string {
  if (field.kind === 'time') {
    return typed && new Date(new Date(typed).getTime() + (field.end ? 59_999 : 0)).toISOString();
  }
  return field.kind === 'address' ? pasted(typed).address : typed;
}

/** Moves each port that was typed after an address to its own field. One that contradicts that field is refused. */
function movePorts(fields: Field[], form: HTMLFormElement): void {
  const input = (name = '') => form.elements.namedItem(name) as HTMLInputElement | null;
  for (const field of fields.filter(({ kind }) => kind === 'address')) {
    const [typed, target] = [input(field.name)!, input(field.port)];
    const { address, port } = pasted(typed.value);
    if (port && target && (!target.value || Number(target.value) === Number(port))) {
      [typed.value, target.value] = [address, port];
    } else if (port) {
      typed.setCustomValidity(target ? `This has port ${port}, and the port’s field has ${target.value}. Give one.`
        : 'This protocol has no ports.');
    }
  }
}

const forgetRefusals = (form: HTMLFormElement) =>
  form.querySelectorAll('input').forEach((input) => input.setCustomValidity(''));

interface FiltersProps {
  fields: Field[];
  query: Query;
  /** Names the form and its button. */
  verb?: string;
  /** Further buttons, which submit what is typed with some fields replaced. */
  shortcuts?: Record<string, () => Query>;
}

/** A form that writes its fields into the page's query. */
export function Filters({ fields, query, verb = 'Search', shortcuts = {} }: FiltersProps) {
  const apply = (form: HTMLFormElement, replaced: Query = {}) => {
    movePorts(fields, form);
    if (form.reportValidity()) {
      const typed = new FormData(form);
      const values = fields.map((field) => [field.name, valueOf(field, typed.get(field.name) as string)] as const);
      refilter({ ...Object.fromEntries(values), ...replaced });
    }
  };
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    apply(event.currentTarget as HTMLFormElement);
  };
  return <form class="filters" role="search" aria-label={verb} onSubmit={submit}
    onInput={(event) => forgetRefusals(event.currentTarget)}>
    {fields.map((field) => <label key={field.name}>
      {field.label}
      <Input field={field} value={query[field.name]} />
    </label>)}
    <button type="submit" class="primary">{verb}</button>
    {Object.entries(shortcuts).map(([label, replace]) => <button key={label} type="button"
      onClick={(event) => apply(event.currentTarget.form!, replace())}>{label}</button>)}
  </form>;
}
