import { type ComponentChildren, type FunctionComponent, render } from 'preact';
import { useEffect, useErrorBoundary, useRef, useState } from 'preact/hooks';
import 'uplot/dist/uPlot.min.css';
import { useCaller, useSurvey } from './caller';
import { Surveyed } from './coverage';
import { messageOf, Parts, Paused, type Progress, Theme } from './live';
import { Attacks } from './pages/Attacks';
import { Capture } from './pages/Capture';
import { Connection } from './pages/Connection';
import { Connections } from './pages/Connections';
import { Firewall } from './pages/Firewall';
import { Overview } from './pages/Overview';
import { Policy } from './pages/Policy';
import { Search } from './pages/Search';
import { Services } from './pages/Services';
import { MapEntries, OneSwitch, Switches } from './pages/Switches';
import { Tenant } from './pages/Tenant';
import { Tenants } from './pages/Tenants';
import { Empty, Failure, Loaded, Page } from './parts/Layout';
import { StatusBar } from './parts/StatusBar';
import { link, type Query, useRoute } from './route';
import './style/base.css';
import './style/parts.css';

type View = FunctionComponent<{ query: Query }>;

/** Each page, with the menu entry that it belongs to. An entry leads to the first of its pages. */
const PAGES: [page: string, menu: string, view: View][] = [
  ['', 'Overview', Overview],
  ['connections', 'Connections', Connections],
  ['connection', 'Connections', Connection],
  ['services', 'Services', Services],
  ['search', 'Search', Search],
  ['capture', 'Capture', Capture],
  ['attacks', 'Attacks', Attacks],
  ['firewall', 'Firewall', Firewall],
  ['policy', 'Firewall', Policy],
  ['switches', 'Switches', Switches],
  ['switch', 'Switches', OneSwitch],
  ['map', 'Switches', MapEntries],
  ['tenants', 'Tenants', Tenants],
  ['tenant', 'Tenants', Tenant],
];
const MENU = PAGES.filter(([, menu], index) => PAGES[index - 1]?.[1] !== menu);
const THEME_KEY = 'oko-theme';

function NotFound() {
  return <Page title="No such page"><Empty>Go to the <a href={link('')}>overview</a>.</Empty></Page>;
}

/** Keeps the menu usable if a page cannot be drawn. */
function Guarded({ view: View, query }: { view: View; query: Query }) {
  const [error] = useErrorBoundary((cause) => console.error(cause)) as [unknown, unknown];
  return error ? <Page title="This page failed"><Failure>{messageOf(error)}</Failure></Page> : <View query={query} />;
}

/** Puts the status bar above a page, and tells the page what the bar knows. */
function WithStatus({ children }: { children: ComponentChildren }) {
  const surveyed = useSurvey();
  const [parts] = useState(() => new Set<Progress>());
  return <>
    <StatusBar survey={surveyed} parts={parts} />
    <Surveyed.Provider value={surveyed}><Parts.Provider value={parts}>{children}</Parts.Provider></Surveyed.Provider>
  </>;
}

function App() {
  const caller = useCaller();
  const tenant = caller.data?.tenant;
  const asked = useRoute();
  const route = tenant ? { page: 'tenant', query: { ...asked.query, name: tenant } } : asked;
  const [paused, setPaused] = useState(false);
  const [theme, setTheme] = useState(() =>
    localStorage.getItem(THEME_KEY) ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light'));
  // Charts read their colours while they are drawn, so this cannot wait for an effect.
  document.documentElement.dataset.theme = theme;
  const otherTheme = theme === 'dark' ? 'light' : 'dark';
  const switchTheme = () => {
    localStorage.setItem(THEME_KEY, otherTheme);
    setTheme(otherTheme);
  };

  const main = useRef<HTMLElement>(null);
  const shown = useRef(route.page);
  useEffect(() => {
    if (shown.current !== route.page) {
      shown.current = route.page;
      main.current?.focus({ preventScroll: true });
      scrollTo(0, 0);
    }
  }, [route.page]);

  const [, section, view = NotFound] = PAGES.find(([page]) => page === route.page) ?? [];
  return <>
    <header>
      <button type="button" class="skip" onClick={() => main.current?.focus()}>Skip to the content</button>
      <a class="brand" href={link('')}><img src="/oko/icon.svg" alt="" width={26} height={26} />Oko</a>
      <nav aria-label="Pages">
        {caller.data && !tenant && MENU.map(([page, menu]) =>
          <a key={page} href={link(page)} aria-current={menu === section ? 'page' : undefined}>{menu}</a>)}
      </nav>
      <div class="actions">
        <button type="button" class={paused ? 'primary' : ''} onClick={() => setPaused(!paused)}>
          {paused ? 'Resume updates' : 'Pause updates'}
        </button>
        <button type="button" onClick={switchTheme}>{theme === 'dark' ? 'Light' : 'Dark'} theme</button>
      </div>
    </header>
    <Theme.Provider value={theme}><Paused.Provider value={paused}><WithStatus>
      <main ref={main} tabIndex={-1}>
        {caller.data ? <Guarded key={route.page} view={view} query={route.query} />
          : <Page title={section ?? 'Oko'}><Loaded from={caller}>{() => null}</Loaded></Page>}
      </main>
    </WithStatus></Paused.Provider></Theme.Provider>
  </>;
}

render(<App />, document.getElementById('app')!);
