import { type Instance, plugin, type Program, type Rule, type Stage, type Switch } from '../api/plugin';
import { ABSENT, bytes, count, sentence, stageName, words } from '../format';
import { ONCE, SELDOM, useLive } from '../live';
import { Card, Empty, Facts, Loaded, Page, Status, Warning } from '../parts/Layout';
import { type Column, PAGE_SIZE, Pager, Table } from '../parts/Table';
import { link, type Query, whole } from '../route';

const MAP_ENTRIES = 1000;

const isUsed = (stage: Stage) => Boolean(stage['rule-count']) || stage.status === 'failed' || stage.effect === 'drops';

/** Goes by what the switch does, which after a restart is known before any app has declared its stage. */
function statusOf(stage: Stage): string | undefined {
  if (stage.bypassed || stage.status === 'failed') {
    return stage.bypassed ? 'bypassed' : 'failed';
  }
  switch (stage.effect) {
    case 'rules':
      return stage.status === 'active' ? 'active' : 'earlier-rules';
    case 'passes':
      return stage.status === 'pending' ? 'pending' : 'unused';
    case 'drops':
      return 'drops-all';
    case 'unknown':
      return 'unknown';
    // The plugin itself forwards, so that stage is at work without a rule of an app.
    case undefined:
      return 'built-in';
  }
}

function Pipeline({ stages = [] }: { stages?: Stage[] }) {
  return <ol class="pipeline">
    {stages.map((stage) => <li key={stage.name}>
      {stageName(stage.name)} <Status value={statusOf(stage)} />
    </li>)}
  </ol>;
}

const SWITCHES: Column<Switch>[] = [
  { title: 'Switch', cell: (one) => <a href={link('switch', { id: one.id })}>{one.id}</a> },
  { title: 'Status', cell: (one) => <><Status value={one.status} /> {one.status !== 'ready' && one.reason}</> },
  { title: 'Target', cell: (one) => words(one.target) },
  { title: 'Pipeline', cell: (one) => <Pipeline stages={one.stage} /> },
];

const LIBRARY: Column<Program>[] = [
  { title: 'Program', cell: (one) => <><strong>{one.name}</strong><p class="quiet">{one.description}</p></> },
  { title: 'Version', cell: (one) => one.version, number: true },
  { title: 'Made from', cell: (one) => one.kind === 'p0f' ? 'Signatures' : one.kind?.toUpperCase() },
  { title: 'Targets', cell: (one) => one.object?.map(({ target, refusal }) =>
    <p key={target}>{words(target)}{refusal && <span class="quiet">: refused, {refusal}</span>}</p>) },
  { title: 'Deployed as', cell: (one) => one.deployment?.join(', ') ?? ABSENT },
];

/** A switch's counters are summed by the rules' name, so the sum stands once. */
function Packets({ rule, rules }: { rule: Rule; rules: Rule[] }) {
  const namesakes = rules.filter(({ name }) => name === rule.name);
  return namesakes[0] !== rule ? <span class="quiet">Counted above</span>
    : <>{count(rule.packets)}{namesakes.length > 1 && <p class="quiet">by all of this name</p>}</>;
}

const ruleColumns = (rules: Rule[] = []): Column<Rule>[] => [
  { title: 'Rule', cell: (rule) => rule.name },
  { title: 'Table', cell: (rule) => rule.table, number: true },
  { title: 'Priority', cell: (rule) => rule.priority, number: true },
  { title: 'Match', cell: (rule) => <code>{rule.match}</code> },
  { title: 'Program', cell: (rule) => rule.instance ?? ABSENT },
  { title: 'Actions', cell: (rule) => <code>{rule.actions}</code> },
  { title: 'Packets', cell: (rule) => <Packets rule={rule} rules={rules} />, number: true },
];

export function Switches({ query }: { query: Query }) {
  const switches = useLive(() => plugin.pipelines(), null);
  const programs = useLive(plugin.programs, null, SELDOM);
  const offset = whole(query.offset) ?? 0;
  return <Page title="Switches" lead="Packets pass the stages of a pipeline in order.">
    <Card title="Connected">
      <Loaded from={switches}>{(data) => <>
        <Table label="Switches" columns={SWITCHES} rows={data.switch?.slice(offset, offset + PAGE_SIZE)}
          identity={(one) => one.id}
          empty={<>No switch is connected. Start one with <code>oko switch --controller HOST:6654</code>.</>} />
        <Pager total={data.switch?.length} query={query} />
      </>}</Loaded>
    </Card>
    <Card title="Program library">
      <Loaded from={programs}>{(data) => <Table label="Programs" columns={LIBRARY} rows={data.program}
        empty={<>The library is empty. Add a program with <code>oko:load-program</code>.</>} />}</Loaded>
    </Card>
  </Page>;
}

function StageCard({ id, stage }: { id: string; stage: Stage }) {
  const programs: Column<Instance>[] = [
    { title: 'Program', cell: (one) => <strong>{one.name}</strong> },
    { title: 'Maps', cell: (one) => <div class="actions">{one.map?.map((map) => <span key={map.name}>
      <a href={link('map', { switch: id, stage: stage.name, instance: one.name, map: map.name })}>{map.name}</a>
      <span class="quiet"> ({map.type}, {count(map['max-entries'])})</span>
    </span>) ?? ABSENT}</div> },
    { title: 'SHA-256', cell: (one) => <code class="hash" title={one.sha256}>{one.sha256?.slice(0, 12)}</code> },
    { title: 'Size', cell: (one) => bytes(one.size), number: true },
    { title: 'Runs', cell: (one) => count(one.runs), number: true },
  ];
  const name = stageName(stage.name);
  const [shown, total] = [stage.rule?.length ?? 0, stage['rule-count'] ?? 0];
  return <Card title={name} actions={<Status value={statusOf(stage)} />}>
    <Warning>{stage.reason}</Warning>
    {stage.instance && <Table label={`${name} programs`} columns={programs} rows={stage.instance} empty="" />}
    <details>
      <summary>Rules: {shown > 0 && shown < total && `the first ${shown} of `}{total}</summary>
      <Table label={`${name} rules`} columns={ruleColumns(stage.rule)} rows={stage.rule}
        empty={total ? 'They are listed once their app has declared them.' : 'This stage has no rule.'} />
    </details>
  </Card>;
}

export function OneSwitch({ query }: { query: Query }) {
  const id = query.id ?? '';
  const live = useLive(() => plugin.pipelines(id), id);
  const one = live.data?.switch?.[0];
  return <Page title={`Switch ${id}`} lead={one?.status === 'ready' && sentence(one.reason)}>
    <Loaded from={live}>{() => one ? <>
      <Card title="Pipeline" actions={<Status value={one.status} />}>
        <Warning>{one.status !== 'ready' && one.reason}</Warning>
        <Pipeline stages={one.stage} />
        <Facts facts={[
          ['Address', one.address ?? ABSENT],
          ['Controller node', one.node ?? ABSENT],
          ['Target', words(one.target)],
          ['Room for rules', one['rule-budget'] ?? 'Unlimited'],
        ]} />
        <p class="quiet">Features: {one.feature?.join(', ') ?? 'none'}</p>
      </Card>
      {one.stage?.filter(isUsed).map((stage) => <StageCard key={stage.name} id={one.id} stage={stage} />)}
    </> : <Empty>This switch is not connected.</Empty>}</Loaded>
  </Page>;
}

export function MapEntries({ query }: { query: Query }) {
  const address = { switch: query.switch, stage: query.stage, instance: query.instance, map: query.map };
  // A dump reads the whole map from the switch, so it is made only on request.
  const dump = useLive(() => plugin.entries({ ...address, limit: MAP_ENTRIES }), address, ONCE);
  const offset = whole(query.offset) ?? 0;
  return <Page title={`Map ${query.map ?? ''}`}
    lead={<>Of {query.instance} on <a href={link('switch', { id: query.switch })}>{query.switch ?? 'no switch'}</a></>}
    actions={<button type="button" onClick={dump.refresh}>Read again</button>}>
    <Loaded from={dump}>{({ total = 0, entry = [] }) =>
      <Card title={`Entries: ${total > entry.length ? `the first ${count(entry.length)} of ` : ''}${count(total)}`}>
        <Table label="Entries" rows={entry.slice(offset, offset + PAGE_SIZE)} empty="The map is empty." columns={[
          { title: 'Key', cell: (one) => <code>{one.key}</code> },
          { title: 'Value', cell: (one) => <code>{one.value}</code> },
        ]} />
        <Pager total={entry.length} query={query} />
      </Card>}</Loaded>
  </Page>;
}
