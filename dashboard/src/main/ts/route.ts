import { useEffect, useState } from 'preact/hooks';

/** All that a page shows follows from its address, so any view can be shared as a link. */
export type Query = Record<string, string | undefined>;

export interface Route {
  page: string;
  query: Query;
}

export function link(page: string, query: Query = {}): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return `#/${page}${given.length > 0 ? `?${new URLSearchParams(given).toString()}` : ''}`;
}

function current(): Route {
  const [page = '', query] = location.hash.replace(/^#\/?/, '').split('?');
  return { page, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** The link to this page with some of its query changed. */
export function linkHere(changes: Query): string {
  const route = current();
  return link(route.page, { ...route.query, ...changes });
}

export function change(changes: Query): void {
  location.hash = linkHere(changes);
}

/** Changes the query, and takes each table back to its first page. */
export function refilter(changes: Query): void {
  const offsets = Object.keys(current().query).filter((name) => name.endsWith('offset'));
  change({ ...Object.fromEntries(offsets.map((name) => [name, ''])), ...changes });
}

export function whole(text: string | undefined): number | undefined {
  return text && /^\d+$/.test(text.trim()) ? Number(text) : undefined;
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const follow = () => setRoute(current());
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}
