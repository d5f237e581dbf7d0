import type { ComponentChildren } from 'preact';
import { count } from '../format';
import { change, type Query, whole } from '../route';
import { Empty } from './Layout';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  number?: boolean;
  /** The time that the column is about, such as "now". */
  scope?: string;
  /** The value of the query's `sort` that orders by this column. */
  sort?: string;
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[] | undefined;
  empty: ComponentChildren;
  /** Keeps focus and button states with their row when the order changes. */
  identity?: (row: Row) => string;
  /** Makes the columns with a `sort` sortable. */
  order?: { sort: string; ascending: boolean };
}

export const PAGE_SIZE = 25;

function Header<Row>({ column, order }: { column: Column<Row>; order: TableProps<Row>['order'] }) {
  const active = order !== undefined && order.sort === column.sort;
  const direction = order?.ascending ? 'ascending' : 'descending';
  const sort = () => change({ sort: column.sort, ascending: active && !order.ascending ? '1' : '', offset: '' });
  return <th scope="col" class={column.number ? 'number' : ''} aria-sort={active ? direction : undefined}>
    {order && column.sort
      ? <button type="button" onClick={sort}>
        {column.title}<span aria-hidden="true">{active && (order.ascending ? ' ↑' : ' ↓')}</span>
      </button>
      : column.title}
    {column.scope && <small> {column.scope}</small>}
  </th>;
}

export function Table<Row>({ label, columns, rows, empty, identity, order }: TableProps<Row>) {
  if (!rows?.length) {
    return <Empty>{empty}</Empty>;
  }
  return <div class="scroll" role="group" aria-label={label} tabIndex={0}>
    <table aria-label={label}>
      <thead><tr>{columns.map((column) => <Header key={column.title} column={column} order={order} />)}</tr></thead>
      <tbody>
        {rows.map((row, index) => <tr key={identity?.(row) ?? index}>
          {columns.map((column) => <td key={column.title} data-title={column.title} data-scope={column.scope}
            class={column.number ? 'number' : ''}><div>{column.cell(row)}</div></td>)}
        </tr>)}
      </tbody>
    </table>
  </div>;
}

interface PagerProps {
  total?: number;
  query: Query;
  /** The query parameter that holds the offset. */
  name?: string;
  size?: number;
}

export function Pager({ total = 0, query, name = 'offset', size = PAGE_SIZE }: PagerProps) {
  const offset = whole(query[name]) ?? 0;
  if (total <= size && offset === 0) {
    return null;
  }
  // Not `disabled`, which would take the focus away on the last page.
  const step = (label: string, to: number, possible: boolean) => <button type="button" aria-disabled={!possible}
    onClick={() => possible && change({ [name]: to > 0 ? String(to) : '' })}>{label}</button>;
  return <div class="pager">
    <span class="quiet">
      {offset < total && `${count(offset + 1)} to ${count(Math.min(total, offset + size))} of `}{count(total)}
    </span>
    {step('Previous', Math.min(offset, total) - size, offset > 0)}
    {step('Next', offset + size, offset + size < total)}
  </div>;
}
