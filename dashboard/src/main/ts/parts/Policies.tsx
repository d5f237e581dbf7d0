import { firewall, type PolicySummary } from '../api/firewall';
import { time } from '../format';
import { link } from '../route';
import { Action } from './Layout';

export interface Changeable {
  policy: PolicySummary;
  /** Called after an action has changed the policy. */
  changed: () => void;
}

export function AppliesTo({ policy }: { policy: PolicySummary }) {
  const switches = policy.switch?.map((id) => id === '*' ? 'Every switch that no other policy names' : id).join(', ');
  return <>{policy.deleted ? 'No switch: it is deleted' : switches ?? 'No switch'}</>;
}

export function RollBack({ policy, changed, to }: Changeable & { to: number }) {
  return <Action key={to} label={`Roll back to revision ${to}`}
    question={`Put revision ${to} of “${policy.name}” in force? Connections that it denies are cut.`}
    run={() => firewall.rollBack(policy.name, to).then(changed)} />;
}

/** The notice of a commit that is undone unless somebody confirms it. */
export function Trial({ policy, changed }: Changeable) {
  const { name, revision, 'confirm-by': deadline, 'fall-back-to': before } = policy;
  if (!deadline) {
    return null;
  }
  const changes = link('policy', { name, from: String(before ?? 0), to: String(revision) });
  return <div class="notice warn">
    <strong>Not confirmed.</strong> <a href={changes}>Revision {revision} of {name}</a> is on trial.
    At {time(deadline)} the policy {before ? `goes back to revision ${before}` : 'is removed'}.
    <div class="actions">
      <Action key={revision} primary label={`Confirm revision ${revision}`}
        run={() => firewall.confirm(name, revision).then(changed)} />
      {before ? <RollBack policy={policy} changed={changed} to={before} /> : null}
    </div>
  </div>;
}
