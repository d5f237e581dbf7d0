import assert from 'node:assert/strict';
import { spec } from './browser';
import { given, happens } from './scene';
import { sees } from './tab';

spec('a takeover in a cluster', (test) => {
  test('a page on another node warns meanwhile, never denies the policy, and goes on by itself', async (tab) => {
    // Requests fail while the datastore has no leader.
    tab.provokes(/\/rests\/.*status of [45]\d\d/);
    await tab.open('firewall', { port: '5201' });
    await sees(tab.rows('Switches'), given('SWITCH'), 'Enforcing');
    const shown = await tab.record();

    await happens('a node is killed');
    await tab.hasNoTroubleWith(given('SWITCH'));
    await sees(tab.rows('Switches'), given('SWITCH'), 'Enforcing');
    await sees(tab.rows('Connections'), ':5201', 'Established');
    const texts = await shown();
    assert.ok(texts.some((text) => /No answer from the controller node|does not answer in time|is lost/.test(text)));
    assert.deepEqual(texts.filter((text) => /login|There is no policy|checks nothing|protects nothing/.test(text)), []);
  });
});
