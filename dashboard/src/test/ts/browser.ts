import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, before, describe, it } from 'node:test';
import { type Browser, type BrowserContextOptions, chromium } from 'playwright-core';
import { given, type User } from './scene';
import { Tab } from './tab';

export const LAPTOP = { width: 1280, height: 800 };
export const PHONE = { width: 375, height: 740 };

type Options = BrowserContextOptions & { user?: User };
type Test = (name: string, body: (tab: Tab) => Promise<void>, options?: Options) => void;

let browser: Browser;

export const screenshotPath = (name: string) => `target/screenshots/${name.replace(/\W+/g, '-')}.png`;

/** Runs `body` in a fresh profile. It fails on a console error or a request to another origin. */
export async function inNewTab(body: (tab: Tab) => Promise<void>, { user = 'ADMIN', ...options }: Options = {}) {
  const context = await browser.newContext({
    viewport: LAPTOP,
    locale: 'en-GB',
    // Not UTC, so that a time which misses its conversion shows.
    timezoneId: 'Asia/Kolkata',
    // The certificate of a test's own authority. TlsTest checks it with curl.
    ignoreHTTPSErrors: true,
    httpCredentials: { username: user.toLowerCase(), password: given(`${user}_PASSWORD`) },
    ...options,
  });
  try {
    const tab = new Tab(await context.newPage());
    await body(tab);
    assert.deepEqual(tab.takeFaults(), []);
  } finally {
    await context.close();
  }
}

/** Tests that share one Chromium. One that fails leaves a screenshot. */
export function spec(subject: string, define: (test: Test) => void): void {
  void describe(subject, () => {
    before(async () => {
      const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
      browser = await chromium.launch({ executablePath, args: ['--no-proxy-server', '--disable-gpu'] });
    });
    after(() => browser.close());
    define((name, body, options) => void it(name, () => inNewTab((tab) => body(tab).catch(async (error) => {
      await tab.page.screenshot({ path: screenshotPath(`failed ${name}`), fullPage: true });
      throw error;
    }), options)));
  });
}
