import assert from 'node:assert/strict';
import { inNewTab, screenshotPath, spec } from './browser';
import { given, happens } from './scene';
import { eventually, sees, type Tab } from './tab';

const AWAY = /net::ERR_|status of 503/;
const BOOT_MS = 240_000;

/** Reloads again and again, as an impatient user does, until the check passes. */
function reloadUntil(tab: Tab, check: (text: string) => boolean): Promise<void> {
  return eventually(async () => {
    await tab.page.goto('about:blank');
    const text = await tab.page.goto(`${given('DASHBOARD')}#/switches`).then((answer) => answer!.text(), () => '');
    assert.ok(check(text), text);
  }, BOOT_MS);
}

spec('a restart of the controller', (test) => {
  test('an open page and a reloaded one say so, blame no login, call no stage unused, and go on', async (tab) => {
    tab.provokes(AWAY);
    await tab.open('switches');
    const row = tab.rows('Switches').filter({ hasText: given('SWITCH') });
    await sees(row, 'Anti-DDoS ✓ Active');
    const shown = await tab.record();

    await inNewTab(async (other) => {
      other.provokes(AWAY);
      const statuses = new Set([200]);
      other.page.on('response', (answer) =>
        void (answer.request().isNavigationRequest() && statuses.add(answer.status())));
      await Promise.all([happens('the controller stops'), reloadUntil(other, (text) => text === '')]);
      await sees(tab.status, /restarting\. What you see is out of date/);
      await sees(row, 'Anti-DDoS');
      await tab.page.screenshot({ path: screenshotPath('restart') });

      await Promise.all([happens('the controller starts'),
        reloadUntil(other, (text) => text.includes('The controller is restarting'))]);
      await sees(other.rows('Switches'), given('SWITCH'));
      assert.deepEqual([...statuses], [200, 503]);
    });

    await tab.hasNoTroubleWith(given('SWITCH'));
    await sees(row, 'Anti-DDoS ✓ Active');
    const texts = await shown();
    assert.ok(texts.some((text) => text.includes('The controller is restarting.')));
    assert.deepEqual(texts.filter((text) => /login|Anti-DDoS Unused|protects nothing|not running/.test(text)), []);
  });
});
