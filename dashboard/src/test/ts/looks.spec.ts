import assert from 'node:assert/strict';
import { LAPTOP, PHONE, screenshotPath, spec } from './browser';
import { CLIENT, FLOODED, given, SLOW_READER } from './scene';
import type { Tab } from './tab';

/** Every page, and how to get there from the one before. */
const TOUR: Record<string, (tab: Tab) => Promise<unknown>> = {
  overview: (tab) => tab.open('').then(() => tab.says(SLOW_READER)),
  connection: (tab) => tab.link(SLOW_READER).click().then(() => tab.says('Timeline')),
  connections: (tab) => tab.openOnOurSwitch('connections', { port: '40000' }).then(() => tab.says('Last seen')),
  groups: (tab) => tab.field('Group by').selectOption('Server').then(() => tab.says('Groups with')),
  services: (tab) => tab.open('services').then(() => tab.says('Its connections')),
  search: (tab) => tab.open('search', { address: CLIENT, from: given('SINCE') }).then(() => tab.says('Slow for')),
  capture: async (tab) => {
    await tab.open('capture');
    await tab.page.getByLabel('A pcap or pcapng file').setInputFiles(given('CAPTURE'));
    await tab.says('Timeline');
  },
  attacks: (tab) => tab.open('attacks').then(() => tab.says('Under attack')),
  firewall: (tab) => tab.openOnOurSwitch('firewall', { address: CLIENT }).then(() => tab.says('TCP to')),
  policy: (tab) => tab.open('policy', { name: 'office', source: CLIENT, destination: FLOODED, port: '443', to: '1' })
    .then(() => tab.says('is allowed by', 'default-action')),
  switches: (tab) => tab.open('switches').then(() => tab.says('talkers')),
  switch: (tab) => tab.link(given('SWITCH')).click().then(() => tab.says('SHA-256')),
  map: (tab) => tab.link('sources').last().click().then(() => tab.says('Entries')),
};

/** Layout depends on the width alone and contrast on the theme alone, so two tours cover all four pairs. */
const VISITORS = [
  { device: 'laptop', viewport: LAPTOP, colorScheme: 'light', user: 'ADMIN' },
  { device: 'phone', viewport: PHONE, colorScheme: 'dark', user: 'VIEWER' },
] as const;

const background = (tab: Tab) => tab.page.evaluate(() => getComputedStyle(document.body).backgroundColor);

spec('how the pages look', (test) => {
  for (const { device, ...options } of VISITORS) {
    test(`every page fits a ${device} and passes axe, ${options.colorScheme}, for the ${options.user}`, async (tab) => {
      for (const [name, visit] of Object.entries(TOUR)) {
        await visit(tab);
        await tab.audit();
        assert.deepEqual(await tab.page.getByRole('alert').allInnerTexts(), [], name);
        const overflowing = await tab.page.locator('html, .scroll').evaluateAll((all) =>
          all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.ariaLabel ?? one.tagName));
        assert.deepEqual(overflowing, [], `${name} scrolls sideways`);
        await tab.page.screenshot({ path: screenshotPath(`${name} ${device}`), fullPage: true });
      }
    }, options);
  }

  test('the theme follows the system until one is chosen, and the choice is kept', async (tab) => {
    await tab.open('capture');
    const dark = await background(tab);
    await tab.button('Light theme').click();
    await tab.button('Dark theme').waitFor();
    const light = await background(tab);
    assert.notEqual(light, dark);
    await tab.page.reload();
    await tab.loaded();
    assert.equal(await background(tab), light);
  }, { colorScheme: 'dark' });
});
