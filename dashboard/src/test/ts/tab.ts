import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import axe from 'axe-core';
import type { Locator, Page } from 'playwright-core';
import { given } from './scene';

/** Only a failing test waits this long. */
export const PATIENCE_MS = 30_000;

/** Repeats a check until it passes, and fails as its last attempt did. */
export async function eventually(check: () => Promise<void>, patienceMs = PATIENCE_MS): Promise<void> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await setTimeout(50);
    }
  }
}

/** Waits until there is such an element, with these texts in it. */
export async function sees(element: Locator, ...texts: (string | RegExp)[]): Promise<void> {
  await texts.reduce((found, hasText) => found.filter({ hasText }), element).first().waitFor();
}

/** One browser tab, which notes everything that a page must never do. */
export class Tab {
  private readonly faults: string[] = [];
  private readonly provoked: RegExp[] = [];

  constructor(readonly page: Page) {
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('pageerror', (error) => this.faults.push(`uncaught: ${error.message}`));
    page.on('console', (message) => {
      if (['error', 'warning'].includes(message.type())) {
        this.faults.push(`console: ${message.location().url} ${message.text()}`);
      }
    });
    page.on('request', (request) => {
      if (new URL(request.url()).origin !== new URL(given('DASHBOARD')).origin) {
        this.faults.push(`request to another origin: ${request.url()}`);
      }
    });
  }

  /** Chromium logs each failed request as an error, so a test names those that it provokes. */
  provokes(request: RegExp): void {
    this.provoked.push(request);
  }

  takeFaults(): string[] {
    return this.faults.splice(0).filter((fault) =>
      !(fault.includes('Failed to load resource') && this.provoked.some((request) => request.test(fault))));
  }

  async open(page: string, query: Record<string, string> = {}): Promise<void> {
    await this.page.goto(`${given('DASHBOARD')}#/${page}?${new URLSearchParams(query).toString()}`);
    await this.loaded();
  }

  /** Other tests, and earlier runs of these, leave connections behind on switches of their own. */
  openOnOurSwitch(page: 'connections' | 'firewall', query: Record<string, string> = {}): Promise<void> {
    return this.open(page, { switch: given('SWITCH'), ...query });
  }

  async loaded(): Promise<void> {
    await this.page.locator('h1').waitFor();
    await this.page.locator('.loading, [aria-busy="true"]').first().waitFor({ state: 'detached' });
  }

  button(name: string): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  link(name: string): Locator {
    return this.page.getByRole('link', { name, exact: true });
  }

  field(label: string): Locator {
    return this.page.locator('form').locator('label', { hasText: new RegExp(`^${label}`) })
      .locator('input, select');
  }

  rows(table: string): Locator {
    return this.page.locator(`table[aria-label="${table}"] tbody tr`);
  }

  cells(table: string, column: string): Locator {
    return this.rows(table).locator(`td[data-title="${column}"]`);
  }

  says(...texts: (string | RegExp)[]): Promise<void> {
    return sees(this.page.locator('main'), ...texts);
  }

  /** The bar above every page, which says how old the figures are and what is not watched or enforced. */
  get status(): Locator {
    return this.page.getByRole('complementary');
  }

  /** Waits until the bar has no warning about the controller or this switch. */
  hasNoTroubleWith(id: string): Promise<void> {
    const trouble = new RegExp(`out of date|not known|bypassed|No switch|${id}`);
    return eventually(async () => assert.doesNotMatch(await this.status.innerText(), trouble));
  }

  /** Notes every text that the page shows from now on, however briefly. The result gives them. */
  async record(): Promise<() => Promise<string[]>> {
    const texts = await this.page.evaluateHandle(() => {
      const seen = new Set<string>();
      new MutationObserver(() => seen.add(document.body.textContent))
        .observe(document.body, { subtree: true, childList: true, characterData: true });
      return seen;
    });
    return () => texts.evaluate((seen) => [...seen]);
  }

  /** Waits until a column has exactly these texts. */
  lists(table: string, column: string, expected: string[]): Promise<void> {
    return eventually(async () => assert.deepEqual(await this.cells(table, column).allTextContents(), expected));
  }

  async download(button: Locator): Promise<Buffer> {
    const [file] = await Promise.all([this.page.waitForEvent('download'), button.click()]);
    return readFile(await file.path());
  }

  /** Every rule of axe, on the page as it is now. */
  async violations(): Promise<string[]> {
    if (!await this.page.evaluate(() => 'axe' in window)) {
      await this.page.evaluate(axe.source);
    }
    const { violations } = await this.page.evaluate(() => (window as unknown as { axe: typeof axe }).axe
      .run({ resultTypes: ['violations'], preload: false }));
    return violations.flatMap((rule) => rule.nodes.map((node) => `${rule.id}: ${node.html} ${node.failureSummary}`));
  }

  async audit(): Promise<void> {
    await this.loaded();
    assert.deepEqual(await this.violations(), []);
  }
}
