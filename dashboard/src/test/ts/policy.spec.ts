import assert from 'node:assert/strict';
import { inNewTab, screenshotPath, spec } from './browser';
import { CLIENT, FLOODED, given, rpc } from './scene';
import { sees } from './tab';

/** A policy for no switch, so that the other specs' traffic is left alone. */
const NAME = 'draft';

async function commit(port: number, more: object): Promise<void> {
  const ace = [{ name: given('MARKUP'), matches: { tcp: { 'destination-port': { port } } },
    actions: { forwarding: 'accept' } }];
  await rpc('oko-firewall:commit-policy', { policy: [{ name: NAME, aces: { ace } }], ...more });
}

spec('the page of a policy', (test) => {
  test('a packet is tested against the policy, and a bad one is answered with its fault', async (tab) => {
    await tab.open('firewall');
    await tab.link('office').click();
    await tab.field('Source address').fill(CLIENT);
    await tab.field('Destination address').fill(FLOODED);
    await tab.field('Port').fill('443');
    await tab.button('Test').click();
    const answer = tab.page.getByRole('status');
    await sees(answer, 'Allow', "is allowed by rule 'web'");
    await tab.field('Port').fill('22');
    await tab.field('Port').press('Enter');
    await sees(answer, 'Deny', given('MARKUP'));
    await tab.field('Protocol').selectOption('ICMP');
    await sees(answer, 'Deny', 'type 8', 'the default action');

    tab.provokes(/get-verdict.*400/);
    await tab.field('Source address').fill('2001:db8::1');
    await tab.button('Test').click();
    await sees(tab.page.getByRole('alert'), 'different IP versions');
  });

  test('a trial is compared, confirmed and rolled back, and a viewer sees it but cannot act', async (tab) => {
    await commit(80, { comment: given('MARKUP') });
    await commit(81, { 'confirm-within': 3600 });
    const packet = { name: NAME, source: CLIENT, destination: FLOODED, port: '80' };
    await inNewTab(async (viewer) => {
      viewer.provokes(/(confirm|rollback)-policy.*403/);
      viewer.page.on('dialog', (dialog) => void dialog.accept());
      await viewer.open('policy', packet);
      await viewer.says('is denied by', '80 -> 81');
      for (const label of ['Confirm revision 2', 'Roll back to revision 1']) {
        await viewer.button(label).first().click();
        await sees(viewer.page.locator('.notice .action'), label, 'viewer is read-only');
      }
    }, { user: 'VIEWER' });

    await tab.open('firewall');
    await tab.link(`Revision 2 of ${NAME}`).click();
    await tab.says('80 -> 81', 'goes back to revision 1');
    await tab.open('policy', packet);
    await tab.says('is denied by');
    await tab.audit();
    await tab.page.screenshot({ path: screenshotPath('policy on trial'), fullPage: true });

    await tab.button('Pause updates').click();
    await commit(82, { 'confirm-within': 3600 });
    tab.provokes(/confirm-policy.*400/);
    await tab.button('Confirm revision 2').click();
    await tab.says('Revision 3 of policy', 'not revision 2');
    await tab.button('Resume updates').click();
    await tab.button('Confirm revision 3').click();
    await tab.page.locator('main .notice').waitFor({ state: 'detached' });
    await tab.field('From').selectOption('Revision 1');
    await tab.says('80 -> 82');

    tab.page.once('dialog', (dialog) => void dialog.dismiss());
    await tab.button('Roll back to revision 2').click();
    tab.page.once('dialog', (dialog) => void dialog.accept());
    await tab.button('Roll back to revision 1').click();
    await tab.lists('Revisions', 'Comment', ['Back to revision 1', '', '', given('MARKUP')]);
    await tab.says('is allowed by');
    assert.equal(await tab.page.locator('#markup').count(), 0);
  });
});
