import assert from 'node:assert/strict';
import { spec } from './browser';
import { eventually, sees } from './tab';

spec('a controller without config or switches', (test) => {
  test('the overview offers to switch Dapper on, then asks for a switch and shows what was slow', async (tab) => {
    await tab.open('');
    await tab.says('Dapper is switched off');
    await tab.audit();
    await tab.button('Switch Dapper on').click();
    await tab.says('No switch is connected', /Slow in the last hour.*slow for \d/);
    await tab.audit();
  });

  test('each other page says what is missing', async (tab) => {
    const pages: [string, Record<string, string>, ...string[]][] = [
      ['connections', { address: '10.78.0.0/16' }, 'No switch is watching connections now'],
      ['search', {}, 'Enter an address, a time, or both'],
      ['search', { to: '2001-01-01T00:00:00Z' }, 'Nothing was recorded', 'no denial', 'No attack was recorded'],
      ['services', { address: '10.78.0.0/16' }, 'No service that fits'],
      ['attacks', {}, 'Nothing is being dropped', 'No service is protected'],
      ['firewall', {}, 'There is no policy', 'No connected switch has a rule', 'No connected switch tracks'],
      ['switches', {}, 'No switch is connected', 'The library is empty'],
      ['nowhere', {}, 'No such page'],
    ];
    for (const [page, query, ...texts] of pages) {
      await tab.open(page, query);
      await tab.says(...texts);
      await sees(tab.status, /Updated \d\d:/, 'No switch is connected, so nothing is watched');
      await tab.audit();
    }
  });

  test('these specs notice a console error, a request to another origin and an axe violation', async (tab) => {
    await tab.open('nowhere');
    await tab.page.evaluate(() => {
      console.error('on purpose');
      document.querySelector('main')?.append(document.createElement('button'));
    });
    assert.match((await tab.violations()).join(), /button-name/);
    // The browser answers this itself, so nothing leaves it.
    await tab.page.route('http://other.invalid/', (route) => route.fulfill({ body: '' }));
    await tab.page.goto('http://other.invalid/');
    let faults = '';
    await eventually(() => {
      faults += tab.takeFaults().join();
      return Promise.resolve(assert.match(faults, /on purpose.*another origin/));
    });
  });
});
