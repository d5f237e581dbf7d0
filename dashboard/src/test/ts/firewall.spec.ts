import assert from 'node:assert/strict';
import { spec } from './browser';
import { CLIENT, given, restconf, rpc } from './scene';
import { eventually, sees } from './tab';

spec('the firewall page', (test) => {
  test('rules show what they match, their hits and what shadows them, and a name stays text', async (tab) => {
    await tab.openOnOurSwitch('firewall');
    await sees(tab.rows('Switches'), given('SWITCH'), 'office', 'Enforcing');
    const rule = (name: string) => tab.rows('Rules').filter({ has: tab.page.getByText(name, { exact: true }) });
    await sees(rule('web'), 'TCP to 10.77.0.0/24 port 80–443', 'Accept');
    await sees(rule('downloads'), 'TCP to port ≥ 8000');
    await sees(rule('proxy'), 'TCP to port 8080', 'Never reached, because of downloads');
    await sees(rule('proxy').locator('[data-title="Packets"]'), /^0$/);
    await sees(rule(given('MARKUP')).locator('[data-title="Packets"]'), /^[1-9]/);
    await sees(tab.rows('Denials'), `Rule ${given('MARKUP')}`);
    assert.equal(await tab.page.locator('#markup').count(), 0);
  });

  test('an exemption and a policy that only logs show on every page, and nothing counts as denied', async (tab) => {
    const exemption = { prefix: '10.77.9.0/24', stage: ['firewall'], reason: 'backups' };
    const setMode = (mode: string) =>
      restconf('PUT', 'data/oko-firewall:firewall/policy=office/mode', { 'oko-firewall:mode': mode });
    await tab.openOnOurSwitch('firewall');
    await rpc('oko:exempt-address', exemption);
    await setMode('log-only');
    await sees(tab.rows('Switches'), 'Log only', 'logged and passed');
    await sees(tab.rows('Rules'), given('MARKUP'), 'Would drop');
    await tab.open('capture');
    await sees(tab.status, `only logs on ${given('SWITCH')}`, 'Exempt: 10.77.9.0/24 (from Firewall)');
    await rpc('oko:exempt-address', { ...exemption, lift: true });
    await setMode('enforce');
    await eventually(async () => assert.doesNotMatch(await tab.status.innerText(), /only logs|Exempt/));
  });

  test('connections and denials are filtered, and an address leads to its search', async (tab) => {
    await tab.openOnOurSwitch('firewall');
    await tab.says(/1 to 25 of 3\d/);
    await tab.field('Port').fill('8001');
    await tab.button('Search').click();
    await tab.lists('Connections', 'Destination', ['10.77.0.2:8001']);
    await sees(tab.rows('Connections'), 'Established', 'downloads');
    await tab.says('No logged denial fits');

    await tab.field('Port').fill('23');
    await tab.button('Search').click();
    await tab.says('No tracked connection fits');
    await tab.link(`${CLIENT}:41000`).first().click();
    await tab.button(`Track ${CLIENT} for an hour`).waitFor();
  });
});
