import type { Recorded } from '../api/dapper';
import { period, some } from '../format';
import { Warning } from './Layout';

export const NOTHING_RECORDED = 'Nothing was recorded then: the controller was down, Dapper was off, no switch was '
  + 'watching, or the history has been deleted.';

export const gapsOf = (answer: Recorded) => answer['not-recorded'] && some(answer['not-recorded'].map(period));

/** What an answer lacks. Where it lacks everything, the text of the empty table says so. */
export function Gaps({ answer }: { answer: Recorded }) {
  const gaps = !answer['nothing-recorded'] && gapsOf(answer);
  return <>
    <Warning>{answer.incomplete}</Warning>
    <Warning>{gaps && `Nothing was recorded ${gaps}.`}</Warning>
  </>;
}
