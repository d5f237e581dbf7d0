import type { ComponentChildren } from 'preact';
import { pastedAddress } from '../format';
import { change, type Query } from '../route';

export interface Field {
  name: string;
  label: string;
  kind: 'address' | 'port' | 'time' | 'choice';
  /** Values and their labels. The first is the default. */
  choices?: [string, string][];
}

export const ADDRESS: Field = { name: 'address', label: 'Address or prefix', kind: 'address' };
export const PORT: Field = { name: 'port', label: 'Port', kind: 'port' };

/** An instant as a datetime-local input holds it. */
function localTime(instant: string | undefined): string {
  const date = new Date(instant ?? NaN);
  return isNaN(date.getTime()) ? ''
    : new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function Input({ field, value }: { field: Field; value: string | undefined }) {
  switch (field.kind) {
    case 'choice':
      return <select name={field.name} onChange={(event) => event.currentTarget.form?.requestSubmit()}>
        {field.choices?.map(([choice, label]) =>
          <option key={choice} value={choice} selected={choice === (value ?? '')}>{label}</option>)}
      </select>;
    case 'time':
      return <input name={field.name} type="datetime-local" defaultValue={localTime(value)} />;
    case 'port':
      return <input name={field.name} type="number" min={0} max={65535} defaultValue={value} />;
    case 'address':
      return <input name={field.name} defaultValue={value} spellcheck={false} autocapitalize="off" />;
  }
}

function valueOf(field: Field, typed: string): string {
  if (field.kind === 'time') {
    return typed && new Date(typed).toISOString();
  }
  return field.kind === 'address' ? pastedAddress(typed) : typed;
}

/** A form that writes its fields into the page's query, and goes back to the first page of results. */
export function Filters({ fields, query, children }: { fields: Field[]; query: Query; children?: ComponentChildren }) {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const typed = new FormData(event.currentTarget as HTMLFormElement);
    const offsets = Object.keys(query).filter((name) => name.endsWith('offset')).map((name) => [name, '']);
    const values = fields.map((field) => [field.name, valueOf(field, typed.get(field.name) as string)]);
    change(Object.fromEntries([...offsets, ...values]) as Query);
  };
  return <form class="filters" role="search" onSubmit={submit}>
    {fields.map((field) => <label key={field.name}>
      {field.label}
      {/* A new key resets what was typed when a link or the back button changes the query. */}
      <Input key={field.kind === 'choice' ? '' : query[field.name]} field={field} value={query[field.name]} />
    </label>)}
    <button type="submit" class="primary">Search</button>
    {children}
  </form>;
}
