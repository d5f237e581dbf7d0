import assert from 'node:assert/strict';
import { screenshotPath, spec } from './browser';
import { CLIENT, given, LOSSY_PATH, REFUSED, SLOW_ANSWER } from './scene';
import { sees } from './tab';

spec('where the time goes, and which time a figure is about', (test) => {
  test('a slow answer shows its wait for the server, and its loss between two switches', async (tab) => {
    await tab.open('connections', { address: '10.79.0.2', hours: '1' });
    await sees(tab.status, `The firewall checks nothing on ${given('SECOND_SWITCH')}`);
    await tab.link(SLOW_ANSWER).click();
    await tab.says(/Waiting for the server2(\.\d+)?\ss/, /Connecting\d+(\.\d+)?\sms/);
    const between = tab.rows('Path').filter({ hasText: `${given('SWITCH')} and ${given('SECOND_SWITCH')}` });
    await sees(between.locator('[data-title="Segments lost"]'), /^4$/);
    await tab.audit();
    await tab.page.screenshot({ path: screenshotPath('slow answer'), fullPage: true });
  });

  test('a service has percentiles of that wait over time, and leads to its connections', async (tab) => {
    await tab.open('services', { address: '10.79.0.0/16' });
    await sees(tab.cells('Services', 'Server wait, median'), /^(1\.9\d|2(\.0\d)?)\ss$/);
    await sees(tab.cells('Services', 'RTT, median'), /^2\d(\.\d)?\sms$/);
    assert.equal(await tab.page.locator('canvas').count(), 2);
    await tab.link('Its connections').click();
    await sees(tab.rows('Connections'), SLOW_ANSWER);
  });

  test('a connection that never opened is listed with the reason', async (tab) => {
    await tab.open('');
    await tab.page.locator('.tiles a', { hasText: /Never opened\d/ }).click();
    await tab.field('Address').fill('10.79.0.0/16');
    await tab.field('When').selectOption('Last hour');
    await tab.lists('Connections', 'Sender → receiver', [REFUSED]);
    await tab.link(REFUSED).click();
    await tab.says('Never opened: refused');
  });

  test('columns and headlines name their time, and a period has less data than the lifetime', async (tab) => {
    const headers = tab.page.locator('thead');
    await tab.openOnOurSwitch('connections', { address: CLIENT, port: '8001' });
    await sees(headers, 'Limited by now', 'Resent lifetime');
    const [names = '', row = ''] = String(await tab.download(tab.button('Export CSV'))).split('\r\n');
    assert.match(names, /,slow_ms,limit_of,figures_of,/);
    assert.match(row, /,now,lifetime,/);
    await tab.link(LOSSY_PATH).click();
    await tab.says('Right now.', 'Measurements over its lifetime');

    const period = { from: new Date(Date.now() - 5000).toISOString(), to: new Date(Date.now() - 3000).toISOString() };
    await tab.open('search', { address: CLIENT, port: '8001', ...period });
    await sees(headers, 'Limited by in the period', 'Resent in the period');
    const listed = await tab.cells('Connections', 'Data').first().innerText();
    await tab.rows('Connections').getByRole('link').first().click();
    await sees(tab.page.locator('.finding'), /From \d.* until \d/);
    const data = (card: string) => tab.page.locator('section', { hasText: card })
      .locator('dt:text-is("Data") + dd').innerText();
    assert.equal(await data('Measurements in the period'), listed);
    assert.notEqual(await data('Measurements up to'), listed);
    await tab.page.screenshot({ path: screenshotPath('period'), fullPage: true });
  });

  test('a time before Dapper was on is told from one without connections', async (tab) => {
    await tab.open('search', { address: '10.78.0.1', from: new Date(Date.now() - 86_400_000).toISOString() });
    await tab.says(/Nothing was recorded from .* until /, 'No connection was seen then');
  });

  test('a read-only user saves a report for a customer, whose name stays text', async (tab) => {
    await tab.open('search', { address: CLIENT, from: given('SINCE') });
    await tab.field('Customer').fill(given('MARKUP'));
    const report = String(await tab.download(tab.button('Save report')));
    assert.match(report, /&lt;b id=markup[^]*10\.77\.0\.2:8001/);
  }, { user: 'VIEWER' });
});
