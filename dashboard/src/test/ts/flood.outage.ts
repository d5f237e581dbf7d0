import assert from 'node:assert/strict';
import { screenshotPath, spec } from './browser';
import { given, happens } from './scene';
import { sees } from './tab';

spec('a flood on the kernel datapath, with TLS', (test) => {
  test('an open page tells a bypass, a frozen controller and a lost switch from a defence at work', async (tab) => {
    const mitigation = tab.rows('Mitigations');
    const service = tab.rows('Services').filter({ hasText: 'shop' });
    const defended = async () => {
      await sees(mitigation, '✓ Active');
      await sees(service, '✕ Under attack');
      await tab.hasNoTroubleWith(given('SWITCH'));
    };
    await tab.open('attacks');
    assert.match(tab.page.url(), /^https:/);
    await happens('a flood begins');
    await defended();

    await happens('anti-DDoS is bypassed');
    await sees(tab.status, /Anti-DDoS is bypassed on every switch since .*: Drill\./);
    await sees(mitigation, '! Bypassed');
    await sees(service, 'Not watched', 'Under attack when last seen');
    await sees(tab.rows('Attacks'), /Bypassed, [\d,]+ dropped/);
    await tab.audit();
    await tab.page.screenshot({ path: screenshotPath('bypass'), fullPage: true });
    await happens('the bypass is lifted');
    await defended();

    // A request gives up only after a minute, which is longer than a test waits.
    await happens('the controller freezes');
    await sees(tab.status, 'may be frozen', 'out of date', /waiting for \d+\ss/);
    await tab.audit();
    await happens('the controller thaws');
    await defended();

    await happens('the switch is killed');
    await sees(tab.status, 'No switch is connected', `The connection to ${given('SWITCH')}`);
    await sees(mitigation, '! Unconfirmed');
    await sees(service, 'Not watched');
    await tab.page.screenshot({ path: screenshotPath('lost switch'), fullPage: true });
    await happens('the switch starts');
    await defended();
  });
});
