import assert from 'node:assert/strict';
import { spec } from './browser';
import { happens } from './scene';
import { eventually, sees } from './tab';

spec('an app that is stopped', (test) => {
  test('a page that is not its own says that it is not running, until it is', async (tab) => {
    tab.provokes(/oko-anti-ddos.*status of [45]\d\d/);
    await tab.open('switches');
    await happens('the app stops');
    await sees(tab.status, 'Anti-DDoS is not running');
    await happens('the app starts');
    await eventually(async () => assert.doesNotMatch(await tab.status.innerText(), /not running|not known/));
  });
});
