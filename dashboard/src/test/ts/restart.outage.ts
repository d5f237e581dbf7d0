import assert from 'node:assert/strict';
import { inNewTab, screenshotPath, spec } from './browser';
import { given, happens } from './scene';
import { sees, type Tab } from './tab';

const AWAY = /net::ERR_|status of 503/;

/** Reloads again and again until `done`, and returns the statuses that came. */
async function reloadUntil(tab: Tab, done: Promise<void>): Promise<Set<number>> {
  let going = true;
  const stop = () => going = false;
  done.then(stop, stop);
  const statuses = new Set<number>();
  while (going) {
    const answer = await tab.page.goto(given('DASHBOARD'), { waitUntil: 'commit' }).catch(() => null);
    if (answer) {
      statuses.add(answer.status());
    }
    await tab.page.waitForTimeout(300);
  }
  return statuses;
}

spec('a restart of the controller', (test) => {
  test('an open page says so, blames no login, calls no stage unused, and goes on by itself', async (tab) => {
    tab.provokes(AWAY);
    await tab.open('switches');
    const row = tab.rows('Switches').filter({ hasText: given('SWITCH') });
    await sees(row, 'Anti-DDoS ✓ Active');
    const shown = await tab.record();

    await inNewTab(async (other) => {
      other.provokes(AWAY);
      const restart = (async () => {
        await happens('the controller stops');
        await sees(tab.status, /restarting\. What you see is out of date/);
        await sees(row, 'Anti-DDoS');
        await tab.page.screenshot({ path: screenshotPath('restart') });
        await happens('the controller starts');
      })();
      const statuses = await reloadUntil(other, restart);
      await restart;
      statuses.delete(200);
      assert.deepEqual([...statuses], [503]);
    });

    await tab.hasNoTroubleWith(given('SWITCH'));
    await sees(row, 'Anti-DDoS ✓ Active');
    const texts = await shown();
    assert.ok(texts.some((text) => text.includes('The controller is restarting.')));
    assert.deepEqual(texts.filter((text) => /login|Anti-DDoS Unused|protects nothing|not running/.test(text)), []);
  });
});
