import { createContext } from 'preact';
import { antiDdos } from './api/antiDdos';
import { dapper } from './api/dapper';
import { firewall, type FirewallSwitch } from './api/firewall';
import { type Alarm, type Coverage, type Effect, plugin, type Standing } from './api/plugin';
import { hasTag, NOT_RUNNING } from './api/restconf';
import { sentence, some, stageName, time } from './format';
import type { Live } from './live';

/** All that decides what is being watched and enforced. */
export interface Survey extends Coverage {
  alarms: Alarm[];
  /** Switches that this page has seen and that have just left, before their alarm is raised. */
  left: string[];
  /** Apps whose rules are on a switch, and that do not run. */
  stopped: string[];
  firewalls: FirewallSwitch[];
}

export const Surveyed = createContext<Live<Survey> | undefined>(undefined);

/** Longer than the controller waits for a switch after one of its nodes has come or gone. */
const REMEMBER_MS = 120_000;
/** The alarms that mean a hole in what is watched or enforced, and that no stage's state shows. */
const HOLES = ['deployment-failed', 'set-missing', 'feed-failing', 'firewall-table-full', 'disk-full'];
const EFFECTS: Record<Effect, string> = {
  rules: 'runs on its earlier rules',
  passes: 'passes everything unchecked',
  drops: 'drops all its traffic',
  unknown: 'is in an unknown state',
};
const UNUSED = new Map([
  ['anti-ddos', 'Anti-DDoS protects nothing'],
  ['firewall', 'The firewall checks nothing'],
  ['dapper', 'Dapper watches nothing'],
]);

/** Each switch that was seen, with the time since which it has been missed. */
const missedSince = new Map<string, number | undefined>();

function recentlyLeft(connected: string[]): string[] {
  const now = Date.now();
  missedSince.forEach((since, id) => missedSince.set(id, since ?? now));
  connected.forEach((id) => missedSince.set(id, undefined));
  return [...missedSince].filter(([, since]) => since !== undefined && now - since < REMEMBER_MS).map(([id]) => id);
}

export async function survey(): Promise<Survey> {
  const [coverage, alarms] = await Promise.all([plugin.coverage(), plugin.alarms()]);
  const stopped: string[] = [];
  const ask = async <T>(app: string, state: () => Promise<T>) =>
    isAtWork(app, coverage) ? state().catch((error) => {
      if (!hasTag(error, NOT_RUNNING)) {
        throw error;
      }
      stopped.push(app);
      return undefined;
    }) : undefined;
  // A stopped app leaves its state behind, but for the rows of its switches. Only its RPCs say that it has gone.
  const [firewalls] = await Promise.all([
    ask('firewall', async () => (await firewall.state()).switch ?? firewall.summaries().then(() => [])),
    ask('anti-ddos', antiDdos.mitigations),
    ask('dapper', async () => (await dapper.state()).switch ?? dapper.overview().then(() => [])),
  ]);
  return { ...coverage, alarms: alarms.alarm ?? [], left: recentlyLeft(coverage.switch ?? []), stopped: stopped.sort(),
    firewalls: firewalls ?? [] };
}

/** Whether some switch runs this stage on its packets. */
export function isAtWork(app: string, { stage = [] }: Coverage): boolean {
  return stage.some(({ name, effect }) => name === app && effect === 'rules');
}

function switchWarnings({ switch: connected = [], 'silent-node': silent, alarms, left }: Survey): string[] {
  const gone = alarms.filter(({ kind }) => kind === 'switch-gone').reverse()
    .flatMap(({ field = [] }) => field.filter(({ name }) => name === 'switch').map(({ value }) => value));
  const lost = [...new Set([...left, ...gone])].filter((id) => !connected.includes(id));
  return [
    silent && `No answer from the controller node ${some(silent)}, so its switches and its history are missing.`,
    connected.length === 0 && 'No switch is connected, so nothing is watched and no new flood is stopped.',
    lost.length > 0 && `The connection to ${some(lost)} is lost. A switch that still runs keeps its last rules.`,
  ].filter((text) => typeof text === 'string');
}

function bypassWarning({ stage, switch: named, reason, since }: NonNullable<Coverage['bypass']>[number]): string {
  return `${stageName(stage)} is bypassed on ${named ? some(named) : 'every switch'}${
    since ? ` since ${time(since)}` : ''}: ${sentence(reason)}`;
}

/** A change that is on its way over rules in force leaves no hole, and a stage that nobody uses is no fault. */
function stageWarning(stage: Standing, { bypass = [] }: Survey): string | false {
  const [name, where] = [stageName(stage.name), some(stage.switch)];
  if (stage.state === 'bypassed') {
    const ordered = bypass.find((one) => one.stage === stage.name);
    const local = stage.switch.filter((id) => !ordered || ordered.switch?.includes(id) === false);
    return local.length > 0 && `${name} is bypassed on ${some(local)}: ${sentence(stage.reason)}`;
  }
  return (stage.state === 'refused' || stage.effect === 'drops' || stage.effect === 'unknown')
    && `${name} ${EFFECTS[stage.effect]} on ${where}${stage.reason ? `: ${sentence(stage.reason)}` : '.'}`;
}

function exemptionWarning({ exemptions = 0, exemption = [] }: Survey): string | false {
  const named = exemption.map(({ prefix, stage }) =>
    `${prefix} (from ${stage?.map(stageName).join(', ') ?? 'every stage'})`);
  return exemptions > 0 && `Exempt: ${some(named, exemptions)}.`;
}

function alarmWarnings({ alarms }: Survey): string[] {
  return HOLES.flatMap((kind) => {
    const [first, ...more] = alarms.filter((alarm) => alarm.kind === kind);
    const others = more.length > 0 ? `, and ${more.length} like it` : '';
    return first ? [`${first.message.replace(/\.$/, '')}${others}.`] : [];
  });
}

export const onlyLogs = ({ status }: FirewallSwitch) => status === 'log-only' || status === 'needs-acknowledgement';

/** What should be watched or enforced, and is not. */
export function warningsOf(found: Survey): string[] {
  const logging = found.firewalls.filter(onlyLogs).map(({ id }) => id);
  return [
    ...switchWarnings(found),
    ...found.stopped.map((app) => `${stageName(app)} is not running. Its last rules stay, and nothing reads them.`),
    ...(found.bypass ?? []).map(bypassWarning),
    ...(found.stage ?? []).map((stage) => stageWarning(stage, found)),
    logging.length > 0 && `The firewall only logs on ${some(logging)}, and lets everything through.`,
    exemptionWarning(found),
    ...alarmWarnings(found),
  ].filter((text) => typeof text === 'string');
}

/** The apps that are off, everywhere or on some switches. */
export function unusedOf({ stage = [], switch: connected = [] }: Survey): string[] {
  return [...UNUSED].flatMap(([app, text]) => {
    const idle = stage.filter(({ name, state, effect }) => name === app && effect === 'passes'
      && state !== 'bypassed' && state !== 'refused').flatMap((one) => one.switch);
    return idle.length === 0 ? [] : [`${text}${idle.length < connected.length ? ` on ${some(idle)}` : ''}.`];
  });
}
