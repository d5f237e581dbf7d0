import assert from 'node:assert/strict';
import { spec } from './browser';
import { CLIENT, given, LOSSY_PATH } from './scene';
import { sees } from './tab';

spec('loading and errors', (test) => {
  test('a page says that it loads, keeps its rows through an outage, and recovers', async (tab) => {
    tab.provokes(/list-flows.*ERR_CONNECTION_REFUSED/);
    let answer = () => {};
    const held = new Promise<void>((resolve) => answer = resolve);
    await tab.page.route('**/*list-flows', (route) => held.then(() => route.continue()), { times: 1 });
    await tab.page.goto(`${given('DASHBOARD')}#/connections?address=${CLIENT}`);
    await sees(tab.page.getByRole('status'), 'Loading');
    answer();
    await sees(tab.rows('Connections'), LOSSY_PATH);

    await tab.page.route('**/*list-flows', (route) => route.abort('connectionrefused'));
    const alert = tab.page.getByRole('alert');
    await sees(alert, 'The controller does not answer', 'out of date');
    await sees(tab.rows('Connections'), LOSSY_PATH);
    await tab.button('Pause updates').click();
    await tab.audit();
    await tab.page.unrouteAll();
    await tab.button('Try again').click();
    await alert.waitFor({ state: 'detached' });
  });

  test('a bad link is answered with its cause, and what it holds stays text', async (tab) => {
    tab.provokes(/\/rests\/operations\/.*status of 4\d\d/);
    const links: [string, Record<string, string>, string][] = [
      ['connection', { id: '0123456789abcdef' }, 'no flow'],
      ['connections', { address: given('MARKUP') }, '<b id=markup>ssh'],
      ['search', { from: '2026-02-02T00:00:00Z', to: '2026-02-01T00:00:00Z' }, '“From” is later than “To”'],
      ['search', { from: 'yesterday' }, '“yesterday” is not a time'],
      ['policy', { name: given('MARKUP') }, 'There is no policy “<b id=markup>ssh'],
      ['switch', { id: 'openflow:77' }, 'not connected'],
      ['map', { switch: given('SWITCH'), stage: 'deployments', instance: 'none', map: 'none' }, 'none'],
    ];
    for (const [page, query, cause] of links) {
      await tab.open(page, query);
      await sees(tab.page.locator('[role="alert"], .empty'), cause);
      assert.equal(await tab.page.locator('#markup').count(), 0);
    }
  });

  test('a wrong password gets no page, and the right one gets it under a strict policy', async (tab) => {
    const login = Buffer.from('admin:wrong').toString('base64');
    assert.equal((await fetch(given('DASHBOARD'), { headers: { Authorization: `Basic ${login}` } })).status, 401);
    const page = await tab.page.goto(given('DASHBOARD').replace(/\/$/, ''));
    assert.match(page?.headers()['content-security-policy'] ?? '', /^default-src 'none'.* connect-src 'self';/);
    await tab.says('What is slow now');
  });
});
