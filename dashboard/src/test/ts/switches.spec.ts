import assert from 'node:assert/strict';
import { spec } from './browser';
import { CLIENT, given } from './scene';
import { eventually, sees } from './tab';

spec('the switches pages', (test) => {
  test('they lead from a pipeline to the map of a deployment, and a description stays text', async (tab) => {
    await tab.open('switches');
    await sees(tab.rows('Switches'), given('SWITCH'), 'Ready',
      /Anti-DDoS ✓ Active.*Firewall ✓ Active.*Deployments ✓ Active.*Dapper ✓ Active/);
    await sees(tab.rows('Programs'), 'count', given('MARKUP'), 'talkers');
    assert.equal(await tab.page.locator('#markup').count(), 0);

    await tab.link(given('SWITCH')).click();
    await sees(tab.cells('Deployments programs', 'Runs'), /^[1-9]/);
    await tab.page.locator('section', { has: tab.rows('Deployments programs') }).locator('summary').click();
    await sees(tab.rows('Deployments rules'), 'talkers/all', 'talkers/main');
    await tab.page.locator('section', { has: tab.rows('Firewall programs') }).locator('summary').click();
    await sees(tab.cells('Firewall rules', 'Packets'), 'by all of this name');
    await sees(tab.cells('Firewall rules', 'Packets'), /^Counted above$/);

    await tab.rows('Deployments programs').getByRole('link', { name: 'sources' }).click();
    await tab.says(/Entries: 3\d/);
    const client = tab.rows('Entries').filter({ has: tab.page.getByText(CLIENT, { exact: true }) });
    if (await client.count() === 0) {
      await tab.button('Next').click();
    }
    await sees(client, /packets=[1-9]/);
    const before = await client.innerText();
    await eventually(async () => {
      await tab.button('Read again').click();
      assert.notEqual(await client.innerText(), before);
    });
  });
});
