import assert from 'node:assert/strict';
import { inNewTab, spec } from './browser';
import { FLOOD_SIGNATURE, FLOODED } from './scene';
import { sees } from './tab';

spec('the attacks page', (test) => {
  test('a flood is shown, approved by an administrator only, dropped and withdrawn', async (tab) => {
    await tab.open('');
    await tab.says('Under attack: service “shop”');
    await tab.link('See the mitigations').click();
    const mitigation = tab.rows('Mitigations');
    await sees(mitigation, FLOOD_SIGNATURE, 'Awaiting approval', /Without an answer it is applied at .*\d:\d\d/);
    await sees(tab.rows('Attacks'), 'Awaiting approval, never applied');
    await sees(tab.cells('Services', 'SYNs a second'), /^[1-9]/);
    await tab.audit();

    await inNewTab(async (viewer) => {
      viewer.provokes(/approve-mitigation.*403/);
      await viewer.open('attacks');
      await viewer.button('Approve').click();
      await sees(viewer.rows('Mitigations'), 'Awaiting approval', 'viewer is read-only');
    }, { user: 'VIEWER' });

    await tab.button('Approve').click();
    await sees(mitigation, 'Active');
    await sees(tab.cells('Mitigations', 'Dropped'), /^[1-9]/);

    const questions: string[] = [];
    let withdrawals = 0;
    tab.page.on('request', (request) => void (withdrawals += Number(request.url().endsWith('withdraw-mitigation'))));
    tab.page.on('dialog', (dialog) => void (questions.push(dialog.message()) > 1 ? dialog.accept() : dialog.dismiss()));
    await tab.button('Withdraw').click();
    await tab.button('Withdraw').click();
    await sees(mitigation, 'Rejected', 'Approve');
    assert.deepEqual(questions, Array(2).fill('Let these packets reach shop again?'));
    assert.equal(withdrawals, 1, 'the first question was answered with no');

    const attack = tab.rows('Attacks').filter({ hasText: 'Under way' });
    await sees(attack, 'SYN flood on shop', FLOODED, FLOOD_SIGNATURE, /Rejected, [1-9][\d,]* dropped/);
    const samples = await tab.download(attack.getByRole('button', { name: 'Save pcap' }));
    assert.ok(samples.includes(Buffer.from(FLOODED.split('.').map(Number))), 'the samples go to the victim');
  });

  test('an operator protects a prefix and mitigates by hand, and is told what is wrong', async (tab) => {
    tab.provokes(/anti-ddos.*40[09]/);
    await tab.open('attacks');
    await tab.field('Name').fill('shop');
    await tab.field('Prefixes').fill('203.0.113.64/26, 2001:db8:7::1');
    await tab.button('Protect').click();
    await tab.says(/Failed: .*exists/i);
    await tab.field('Name').fill('games');
    await tab.button('Protect').click();
    await sees(tab.rows('Services').filter({ hasText: 'games' }), 'Learning');

    const form = tab.page.getByRole('form', { name: 'Mitigate' });
    await form.getByRole('combobox').selectOption('games');
    await tab.field('Signature').fill('udp sport=123');
    await tab.button('Mitigate').click();
    await tab.says("'sport=123' is no part of a signature");
    await tab.field('Signature').fill('UDP  source-port = 123');
    await tab.button('Mitigate').click();
    await sees(tab.rows('Mitigations').filter({ hasText: 'games' }), 'udp source-port=123', 'Active', 'until');
    await tab.audit();
  });
});
