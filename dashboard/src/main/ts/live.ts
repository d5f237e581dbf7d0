import { createContext } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';

export const Paused = createContext(false);
export const Theme = createContext('light');

export interface Live<T> {
  /** The last answer, which stays while later requests fail. */
  data?: T;
  error?: string;
  /** The inputs have changed, and `data` still answers the old ones. */
  superseded: boolean;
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
  const [state, setState] = useState<{ key?: string; data?: T; error?: string }>({});
  const [round, setRound] = useState(0);

  useEffect(() => {
    let wanted = true;
    let timer: number | undefined;
    const later = () => {
      if (wanted && everyMs !== ONCE) {
        timer = window.setTimeout(() => paused.current || document.hidden ? later() : ask(), everyMs);
      }
    };
    const ask = () => {
      load().then(
        (data) => wanted && setState({ key, data }),
        (error) => wanted
          && setState((old) => ({ key, data: old.key === key ? old.data : undefined, error: messageOf(error) })),
      ).finally(later);
    };
    ask();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [key, round, everyMs]);

  // The old rows stay until the new ones come, or the button that sorted or paged would vanish with the focus on it.
  const superseded = state.key !== key;
  const refresh = () => setRound((before) => before + 1);
  return { data: state.data, error: superseded ? undefined : state.error, superseded, refresh };
}
