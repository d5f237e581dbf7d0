import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { pastedAddress } from '../format';
import { type Query, refilter } from '../route';

export interface Field {
  name: string;
  label: string;
  kind: 'address' | 'port' | 'number' | 'time' | 'choice';
  /** Values and their labels. The first is the default. */
  choices?: [string, string][];
}

export const ADDRESS: Field = { name: 'address', label: 'Address or prefix', kind: 'address' };
export const PORT: Field = { name: 'port', label: 'Port', kind: 'port' };

/** The chosen switch stays on offer after it has left, because its rows do. */
export function switchField(connected: { id: string }[], query: Query): Field {
  const ids = new Set([...connected.map((one) => one.id), ...query.switch ? [query.switch] : []]);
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
    return typed && new Date(typed).toISOString();
  }
  return field.kind === 'address' ? pastedAddress(typed) : typed;
}

interface FiltersProps {
  fields: Field[];
  query: Query;
  /** Names the form and its button. */
  verb?: string;
  children?: ComponentChildren;
}

/** A form that writes its fields into the page's query. */
export function Filters({ fields, query, verb = 'Search', children }: FiltersProps) {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const typed = new FormData(event.currentTarget as HTMLFormElement);
    refilter(Object.fromEntries(fields.map((field) => [field.name, valueOf(field, typed.get(field.name) as string)])));
  };
  return <form class="filters" role="search" aria-label={verb} onSubmit={submit}>
    {fields.map((field) => <label key={field.name}>
      {field.label}
      <Input field={field} value={query[field.name]} />
    </label>)}
    <button type="submit" class="primary">{verb}</button>
    {children}
  </form>;
}
