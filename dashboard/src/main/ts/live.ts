import { createContext } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import { AWAY, hasTag } from './api/restconf';

export const Paused = createContext(false);
export const Theme = createContext('light');

/** When one part of a page last got its figures, and since when it waits for the next. */
export interface Progress {
  repeats: boolean;
  answered?: number;
  asked?: number;
}

/** Every part that is on the page, for the line that says how old the figures are. */
export const Parts = createContext(new Set<Progress>());

export interface Live<T> {
  /** The last answer, which stays while later requests fail. */
  data?: T;
  error?: string;
  /** The error is that the whole controller is away. */
  away: boolean;
  /** The inputs have changed, and `data` still answers the old ones. */
  superseded: boolean;
  progress: Progress;
  refresh: () => void;
}

export const OFTEN = 2000;
export const SELDOM = 15_000;
export const ONCE = 0;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Loads what `inputs` describe, and again `everyMs` after each answer while the page is visible and not paused. */
export function useLive<T>(load: () => Promise<T>, inputs: unknown, everyMs = OFTEN): Live<T> {
  const key = JSON.stringify(inputs);
  const paused = useRef(false);
  paused.current = useContext(Paused);
  const [state, setState] = useState<{ key?: string; data?: T; error?: unknown }>({});
  const [round, setRound] = useState(0);
  const progress = useRef<Progress>({ repeats: false }).current;
  progress.repeats = everyMs !== ONCE;

  const parts = useContext(Parts);
  useEffect(() => {
    parts.add(progress);
    return () => parts.delete(progress);
  }, []);

  useEffect(() => {
    let wanted = true;
    let timer: number | undefined;
    const after = (pause: number) => {
      timer = window.setTimeout(() => paused.current || document.hidden ? after(OFTEN) : ask(), pause);
    };
    const settle = (change: Parameters<typeof setState>[0], pause: number) => {
      if (wanted) {
        progress.asked = undefined;
        setState(change);
        if (everyMs !== ONCE) {
          after(pause);
        }
      }
    };
    const ask = () => {
      const asked = progress.asked = Date.now();
      load().then((data) => {
        // Not the time of the answer: one that a frozen controller sends late may hold figures from before.
        progress.answered = wanted ? asked : progress.answered;
        settle({ key, data }, everyMs);
      }, (error: unknown) => settle((old) => ({ key, data: old.key === key ? old.data : undefined, error }),
        hasTag(error, AWAY) ? OFTEN : everyMs));
    };
    ask();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [key, round, everyMs]);

  // The old rows stay until the new ones come, or the button that sorted or paged would vanish with the focus on it.
  const superseded = state.key !== key;
  const error = superseded ? undefined : state.error;
  return { data: state.data, error: error === undefined ? undefined : messageOf(error), away: hasTag(error, AWAY),
    superseded, progress, refresh: () => setRound((before) => before + 1) };
}
