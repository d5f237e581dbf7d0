import assert from 'node:assert/strict';
import { PHONE, screenshotPath, spec } from './browser';
import { FLOODED, given } from './scene';
import { sees, type Tab } from './tab';

async function looksRight(tab: Tab, name: string): Promise<void> {
  await tab.audit();
  assert.deepEqual(await tab.page.getByRole('alert').allInnerTexts(), []);
  assert.ok(await tab.page.locator('html, .scroll')
    .evaluateAll((all) => all.every((one) => one.scrollWidth <= one.clientWidth)), `${name} scrolls sideways`);
  await tab.page.screenshot({ path: screenshotPath(name), fullPage: true });
}

spec('the pages about tenants', (test) => {
  test('the operator sees how each tenant stands, and what one sees', async (tab) => {
    await tab.open('');
    await tab.link('Tenants').click();
    await sees(tab.rows('Tenants on switches'), 'amber', given('SWITCH'), 'Active', /% of one core0.05% of each/);
    await sees(tab.rows('Tenants on switches'), 'secret-neighbour', 'Not enforced: ');
    await sees(tab.rows('Quotas'), 'amber', '10.77.0.0/26', '1 of 2', /of 10\skB/);
    await looksRight(tab, 'tenants');
    await tab.link('secret-neighbour').first().click();
    await sees(tab.rows('Attacks'), 'SYN flood', FLOODED, 'Under way');
    await looksRight(tab, 'tenant laptop');
  }, { user: 'VIEWER' });

  test('a tenant gets its own page at any address, and asks for nothing else', async (tab) => {
    const asked = new Set<string>();
    tab.page.on('request', (request) => asked.add(new URL(request.url()).pathname));
    for (const page of ['', 'switches', 'tenant']) {
      await tab.open(page, { name: 'secret-neighbour' });
      await tab.says('Tenant amber', 'Owns 10.77.0.0/26', '10.77.0.0/26 is not watched for attacks');
    }
    await sees(tab.rows('Programs'), 'own', 'table, log');
    await sees(tab.rows('Rules'), 'web', 'Allow', 'port 8000-8001');
    await sees(tab.cells('Rules', 'Matched'), /^[1-9]/);
    await sees(tab.rows('Slow connections'), '10.77.0.2:', '→', 'bit/s');
    await sees(tab.rows('Denials'), '10.77.0.2:23', 'Policy');
    await sees(tab.status, /Updated \d/);
    assert.equal(await tab.page.locator('nav a').count(), 0);
    assert.doesNotMatch(await tab.page.locator('body').innerText(), /secret|office|shop|10\.77\.0\.80/);
    const allowed = /^\/(oko\/|whoami\/$|rests\/operations\/oko-tenant:)/;
    assert.deepEqual([...asked].filter((path) => !allowed.test(path)), []);
    await looksRight(tab, 'tenant phone');
  }, { user: 'ALICE', viewport: PHONE, colorScheme: 'dark' });
});
