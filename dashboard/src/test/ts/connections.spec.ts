import assert from 'node:assert/strict';
import { inNewTab, spec } from './browser';
import { CLIENT, given, IDLE_CLIENTS, LOSSY_PATH, SLOW_READER, SLOW_SENDER } from './scene';
import { eventually, sees, type Tab } from './tab';

const NAME = 'Sender → receiver';

/** The idle connections from one number to another, as the table names them. */
function idle(first: number, last: number): string[] {
  return Array.from({ length: Math.abs(last - first) + 1 },
    (_, step) => `10.77.0.2:80 → 10.77.2.${first + step * Math.sign(last - first)}:42000`);
}

async function openFlow(tab: Tab, name: string): Promise<void> {
  await tab.openOnOurSwitch('connections', { port: '40000' });
  await tab.link(name).click();
  await sees(tab.page.locator('h1'), name);
}

spec('the overview and the connections', (test) => {
  test('the overview names whose fault each slow download is, and a tile leads to its list', async (tab) => {
    await tab.open('');
    const slow = tab.page.getByRole('listitem');
    await sees(slow, SLOW_SENDER, /▲ Sender/, /bit\/s/);
    await sees(slow, LOSSY_PATH, /◆ Network/);
    await sees(slow, SLOW_READER, /● Receiver/, 'reads too slowly');
    await tab.page.locator('.tiles a', { hasText: /Receiver1/ }).click();
    await tab.lists('Connections', NAME, [SLOW_READER]);
    assert.equal(await tab.field('Limited by').inputValue(), 'receiver');
  });

  test('the table sorts and pages, and its link shows another user the same rows', async (tab) => {
    await tab.openOnOurSwitch('connections', { address: IDLE_CLIENTS });
    await tab.lists('Connections', NAME, idle(30, 6));
    await tab.button('Data').click();
    await tab.lists('Connections', NAME, idle(1, 25));
    await sees(tab.page.locator('th[aria-sort="ascending"]'), 'Data');
    await tab.button('Next').click();
    await tab.lists('Connections', NAME, idle(26, 30));
    await tab.says('26 to 30 of 30');
    await tab.audit();
    await inNewTab(async (other) => {
      await other.page.goto(tab.page.url());
      await other.lists('Connections', 'Data', ['260', '270', '280', '290', '300'].map((size) => `${size}\u00a0B`));
    }, { user: 'VIEWER' });
    await tab.page.goBack();
    await tab.lists('Connections', NAME, idle(1, 25));
  });

  test('a pasted address and a port narrow the table and its exports', async (tab) => {
    await tab.openOnOurSwitch('connections');
    await tab.field('Address').fill(` "${CLIENT}:8001" `);
    await tab.field('Port').fill('8000');
    await tab.button('Search').click();
    assert.match(await tab.field('Address').evaluate((input: HTMLInputElement) => input.validationMessage), /Give one/);
    await tab.field('Port').fill('');
    await tab.button('Search').click();
    await tab.lists('Connections', NAME, [LOSSY_PATH]);
    assert.equal(await tab.field('Port').inputValue(), '8001');
    assert.match(String(await tab.download(tab.button('Export CSV'))), /^src,.*\r?\n10\.77\.0\.2,8001,.*\r?\n$/);
    assert.match(String(await tab.download(tab.button('Export JSON'))), /"sport": ?8001/);
  });

  test('a group leads to its members', async (tab) => {
    await tab.openOnOurSwitch('connections', { address: '10.77.0.0/16' });
    await tab.field('Group by').selectOption('Client prefix');
    await sees(tab.rows('Groups'), '10.77.1.0/24');
    await sees(tab.rows('Groups').filter({ hasText: IDLE_CLIENTS }).locator('[data-title="Connections"]'), /^30$/);
    await tab.link(IDLE_CLIENTS).click();
    await tab.says('1 to 25 of 30');
  });

  test('a connection has its verdict, and four charts on the time axis of the verdict band', async (tab) => {
    await openFlow(tab, SLOW_READER);
    await tab.says('Limited by the receiver', `through ${given('SWITCH')}`, /MSS1,4\d\d/, /Zero windows[1-9]/);
    await sees(tab.page.locator('.band'), 'Receiver');
    const edges = await tab.page.locator('.band, .u-over').evaluateAll((all) =>
      all.map((one) => one.getBoundingClientRect()).map((box) => `${Math.round(box.left)} ${Math.round(box.right)}`));
    assert.deepEqual(edges, Array(5).fill(edges[0]));

    await tab.page.locator('.u-over').first().hover();
    await sees(tab.page.locator('.u-series'), /In flight[\d.]+\sk?B/);
    await sees(tab.page.locator('.u-series'), /RTT[\d.]+\sms/);
    await tab.page.getByText('The same as a table').click();
    await sees(tab.rows('Intervals'), 'slow reader');
    await tab.audit();
  });

  test('a zoom is part of the link, and the table follows it', async (tab) => {
    await openFlow(tab, LOSSY_PATH);
    await tab.says('against both windows (log scale)');
    const plot = tab.page.locator('.u-over').first();
    await plot.dragTo(plot, { sourcePosition: { x: 200, y: 50 }, targetPosition: { x: 500, y: 50 } });
    await tab.page.waitForURL(/from=.*to=/);
    await tab.page.reload();
    await tab.button('Pause updates').click();
    await tab.page.getByText('The same as a table').click();
    await sees(tab.rows('Intervals'));
    const zoomed = await tab.rows('Intervals').count();
    await tab.button('Show all the time').click();
    await tab.says('Drag to zoom');
    assert.ok(await tab.rows('Intervals').count() > zoomed);
  });

  test('the figures update by themselves, and stand still while paused', async (tab) => {
    await tab.page.clock.install();
    await tab.openOnOurSwitch('connections', { address: CLIENT, port: '8001' });
    const seen = () => tab.cells('Connections', 'Last seen').innerText();
    const moves = async () => {
      const before = await seen();
      await eventually(async () => {
        await tab.page.clock.fastForward(2000);
        assert.notEqual(await seen(), before);
      });
    };
    await moves();

    await tab.button('Pause updates').click();
    await sees(tab.status, 'Paused. Updated');
    const requests = await tab.page.evaluateHandle(() => {
      const counter = { sent: 0 };
      const send = window.fetch.bind(window);
      window.fetch = (...request) => {
        counter.sent++;
        return send(...request);
      };
      return counter;
    });
    await tab.page.clock.runFor(20_000);
    assert.deepEqual(await requests.jsonValue(), { sent: 0 });
    await tab.button('Resume updates').click();
    await moves();
    assert.notDeepEqual(await requests.jsonValue(), { sent: 0 });
  });

  test('the keyboard alone filters, sorts and pages, and the focus stays where it was', async (tab) => {
    const { keyboard } = tab.page;
    const focused = tab.page.locator(':focus');
    const tabTo = async (text: string) => {
      for (let presses = 0; await focused.filter({ hasText: new RegExp(`^${text}`) }).count() === 0; presses++) {
        assert.ok(presses < 60, `Tab does not reach ${text}`);
        await keyboard.press('Tab');
      }
    };
    await tab.open('capture');
    await keyboard.press('Tab');
    await sees(focused, 'Skip to the content');
    await tabTo('Connections');
    await keyboard.press('Enter');
    await sees(tab.page.locator('main:focus'), 'Live connections');
    await keyboard.press('Tab');
    await keyboard.type(`${IDLE_CLIENTS}\n`);
    await tab.page.waitForURL(/address=/);
    await tab.loaded();
    assert.equal(await focused.getAttribute('name'), 'address');
    await sees(tab.field('Switch'), given('SWITCH'));
    await tabTo('Allopenflow');
    // Other switches may come first in the list.
    for (let presses = 0; await focused.inputValue() !== given('SWITCH'); presses++) {
      assert.ok(presses < 200, 'the arrow key does not reach the switch');
      await keyboard.press('ArrowDown');
    }
    await tab.page.waitForURL((url) => decodeURIComponent(url.hash).includes(`switch=${given('SWITCH')}`));
    await tab.loaded();
    await tab.lists('Connections', NAME, idle(30, 6));
    await tabTo('Data');
    await keyboard.press('Enter');
    await tab.lists('Connections', NAME, idle(1, 25));
    await sees(focused, /^Data/);
    await tabTo('Next');
    await keyboard.press('Space');
    await tab.lists('Connections', NAME, idle(26, 30));
    await sees(focused, /^Next/);
  });
});
