import { useContext, useEffect, useState } from 'preact/hooks';
import { dapper } from '../api/dapper';
import { isAtWork, type Survey, unusedOf, warningsOf } from '../coverage';
import { duration, lastHours, time } from '../format';
import { type Live, Paused, type Progress, useLive } from '../live';
import { gapsOf } from './Gaps';

/** A request that takes longer than this makes the page say so. */
const OVERDUE_MS = 4000;
const GAPS_EVERY_MS = 600_000;

function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 500);
    return () => clearInterval(timer);
  }, []);
  return now;
}

/** The time of the oldest figures. What is read once, as a policy's text is, counts only where nothing else is. */
function updated(parts: Progress[], survey: Progress): number | undefined {
  const answered = parts.filter((part) => part.answered !== undefined);
  const repeating = answered.filter((part) => part.repeats);
  const counted = repeating.length > 0 ? repeating : answered;
  return counted.length > 0 ? Math.min(...counted.map((part) => part.answered ?? 0)) : survey.answered;
}

/**
 * The search reads an hour of history, so it is for a port that nothing has, and is made seldom. A new gap takes this
 * off the page while it lasts, so it is asked for at once.
 */
function HistoryGaps() {
  const answer = useLive(() => dapper.services({ ...lastHours(1), port: 0 }), null, GAPS_EVERY_MS).data;
  const gaps = answer && gapsOf(answer);
  return <>{gaps && ` Dapper has no history ${gaps}.`}</>;
}

/** On every page: how old its figures are, and what is not being watched or enforced. */
export function StatusBar({ survey, parts }: { survey: Live<Survey>; parts: Set<Progress> }) {
  const now = useNow();
  const paused = useContext(Paused);
  const waited = ({ asked = now }: Progress) => now - asked;
  const stalled = waited(survey.progress) > OVERDUE_MS;
  const trouble = stalled ? 'The controller does not answer in time. It may be frozen or overloaded.'
    : survey.away ? survey.error : undefined;
  const longest = Math.max(waited(survey.progress), ...[...parts].map(waited));
  const at = updated([...parts], survey.progress);
  const known = !trouble && !survey.error ? survey.data : undefined;
  const warnings = known ? warningsOf(known) : [];
  useEffect(() => void document.documentElement.classList.toggle('stale', Boolean(trouble)), [trouble]);
  return <aside class="status" aria-label="Updates and coverage">
    <p class="quiet updates">
      <span>
        {known && unusedOf(known).join(' ')}
        {known && isAtWork('dapper', known) && !known.stopped.includes('dapper') && <HistoryGaps />}
      </span>
      <span>
        {paused && 'Paused. '}{at ? `Updated ${time(new Date(at).toISOString())}` : 'Not updated yet'}
        {longest > OVERDUE_MS && `, waiting for ${duration(Math.round(longest / 1000) * 1000)}`}
      </span>
    </p>
    <div aria-live="polite">
      {trouble && <p class="notice bad">
        <strong>{trouble}</strong> What you see is out of date. Switches keep their last rules meanwhile.
      </p>}
      {!trouble && survey.error && <p class="notice warn">
        <strong>What is watched and enforced is not known.</strong> {survey.error}
      </p>}
      {warnings.length > 0 && <div class="notice warn">
        <strong>Not everything is watched or enforced.</strong>
        {warnings.map((text) => <p key={text}>{text}</p>)}
      </div>}
    </div>
  </aside>;
}
