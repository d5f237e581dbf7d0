import { type Account, tenants } from '../api/tenants';
import { useLive } from '../live';
import { INCOMPLETE, limitOf, owns, type Placed, placed, QUOTAS, STANDING } from '../parts/Accounts';
import { Card, Empty, Loaded, Page, Warning } from '../parts/Layout';
import { type Column, PAGE_SIZE, Pager, Table } from '../parts/Table';
import { link, type Query, whole } from '../route';

const nameOf = ({ name }: Account) => <a href={link('tenant', { name })}>{name}</a>;

const PLACES: Column<Placed>[] = [{ title: 'Tenant', cell: (one) => nameOf(one.account) }, ...STANDING];

const ACCOUNTS: Column<Account>[] = [
  { title: 'Tenant', cell: (one) => <>{nameOf(one)}<p class="quiet">{owns(one)}</p></> },
  ...QUOTAS.map(([title, name]) => ({ title, number: true, cell: (one: Account) => limitOf(one, name) })),
];

const troubled = (account: Account) => Number(account.switch?.some((one) => one.status === 'failed') ?? false);

export function Tenants({ query }: { query: Query }) {
  const all = useLive(tenants.all, null);
  const offset = whole(query.offset) ?? 0;
  return <Page title="Tenants" lead="What each tenant may use of the switches, and what it uses.">
    <Loaded from={all}>{({ tenant = [] }) => {
      const shown = [...tenant].sort((one, other) => troubled(other) - troubled(one)).slice(offset, offset + PAGE_SIZE);
      return tenant.length === 0 ? <Empty>There is no tenant.</Empty> : <>
        <Warning>{tenant.some((one) => one.incomplete) && INCOMPLETE}</Warning>
        <Card title="On each switch">
          <Table label="Tenants on switches" columns={PLACES} rows={shown.flatMap(placed)}
            identity={(one) => `${one.account.name} ${one.id}`} empty="No switch of these tenants is connected." />
        </Card>
        <Card title="Quotas">
          <Table label="Quotas" columns={ACCOUNTS} rows={shown} identity={(one) => one.name}
            empty="This page is past the last tenant." />
        </Card>
        <Pager total={tenant.length} query={query} />
      </>;
    }}</Loaded>
  </Page>;
}
