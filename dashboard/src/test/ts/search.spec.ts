import assert from 'node:assert/strict';
import { spec } from './browser';
import { CLIENT, FLOOD_SIGNATURE, FLOODED, given, LOSSY_PATH, SLOW_SENDER } from './scene';
import { sees } from './tab';

spec('the search by address and time', (test) => {
  test('it shows verdicts, denials and attacks together, and a connection opens at that time', async (tab) => {
    await tab.open('search', { address: '10.77.0.0/16', from: given('SINCE') });
    await tab.says('Slow for longest');
    await sees(tab.rows('Connections'), SLOW_SENDER, '▲ Sender');
    await sees(tab.rows('Connections'), LOSSY_PATH, '◆ Network');
    await sees(tab.rows('Denials'), `${CLIENT}:41000`, '10.77.0.2:23', given('SWITCH'));
    await sees(tab.rows('Attacks'), 'SYN flood on shop', FLOODED, FLOOD_SIGNATURE);
    assert.equal(await tab.page.getByText('No attack on this address').count(), 0);

    const period = { from: new Date(Date.now() - 3000).toISOString(), to: new Date().toISOString() };
    await tab.open('search', { address: CLIENT, ...period });
    await tab.says('No attack on this address was recorded');
    await sees(tab.rows('Attacks'), 'SYN flood on shop');
    await tab.rows('Connections').getByRole('link', { name: LOSSY_PATH }).click();
    await tab.button('Show all the time').waitFor();
  });

  test('times are typed in the local zone and shared in UTC', async (tab) => {
    await tab.open('search');
    await tab.field('Address').fill(CLIENT);
    await tab.field('From').fill('2001-03-01T14:00');
    await tab.field('To').fill('2001-03-01T14:15');
    await tab.button('Search').click();
    await tab.says('From 1 Mar 2001, 14:00:00', 'Nothing was recorded then', 'no denial');
    assert.match(decodeURIComponent(tab.page.url()), /from=2001-03-01T08:30:00/);
    assert.match(decodeURIComponent(tab.page.url()), /to=2001-03-01T08:45:59\.999Z/, 'the whole of that minute');
    await tab.page.reload();
    assert.equal(await tab.field('To').inputValue(), '2001-03-01T14:15');

    await tab.button('Last hour').click();
    await sees(tab.rows('Connections'), LOSSY_PATH);
    assert.equal(await tab.field('To').inputValue(), '');
    await tab.field('Address').fill('10.77.2.7:42000');
    await tab.button('Last day').click();
    await sees(tab.rows('Connections'), '10.77.2.7:42000');
    assert.equal(await tab.rows('Connections').filter({ hasNotText: '10.77.2.7:42000' }).count(), 0);
    assert.equal(await tab.field('Port').inputValue(), '42000');
    await tab.button('Yesterday').click();
    await tab.says(/From .*, 00:00:00 until .*23:59:59/);
  });

  test('one click tracks the address for an hour, which shows after a reload and can be ended', async (tab) => {
    await tab.open('search', { address: '10.77.3.3' });
    await tab.button('Track 10.77.3.3 for an hour').click();
    await tab.says('Tracked in full until');
    const entry = await tab.page.evaluate(async () =>
      (await fetch('/rests/data/oko-dapper:dapper/tracked=10.77.3.3%2F32', { headers: { Accept: 'application/json' } }))
        .json() as Promise<{ 'oko-dapper:tracked': [{ until: string }] }>);
    const minutes = (Date.parse(entry['oko-dapper:tracked'][0].until) - Date.now()) / 60_000;
    assert.ok(minutes > 58 && minutes <= 60, `${minutes} minutes`);

    await tab.open('search');
    await tab.page.reload();
    await tab.link('10.77.3.3/32').click();
    await tab.button('Stop tracking').click();
    await tab.button('Track 10.77.3.3/32 for an hour').waitFor();
  });

  test('a read-only user may search, and is told why tracking fails', async (tab) => {
    tab.provokes(/track-address.*403/);
    await tab.open('search', { address: CLIENT, from: given('SINCE') });
    await sees(tab.rows('Connections'), LOSSY_PATH);
    await tab.button(`Track ${CLIENT} for an hour`).click();
    await tab.says('This needs an administrator, and viewer is read-only');
    await tab.audit();
  }, { user: 'VIEWER' });
});
