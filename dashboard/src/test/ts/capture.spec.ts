import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { screenshotPath, spec } from './browser';
import { given, LOSSY_PATH, SLOW_READER, SLOW_SENDER } from './scene';
import { sees, type Tab } from './tab';

const PCAP_HEADER_BYTES = 24;

const capture = () => readFileSync(given('CAPTURE'));

function upload(tab: Tab, name: string, buffer: Buffer): Promise<void> {
  return tab.page.getByLabel('A pcap or pcapng file').setInputFiles({ name, buffer, mimeType: '' });
}

/** The zeros are made in the browser, because sending it megabytes takes seconds. */
async function drop(tab: Tab, name: string, start: Buffer, zeros = 0): Promise<void> {
  const dataTransfer = await tab.page.evaluateHandle((file) => {
    const dragged = new DataTransfer();
    dragged.items.add(new File([new Uint8Array(file.start), new Uint8Array(file.zeros)], file.name));
    return dragged;
  }, { name, start: [...start], zeros });
  await tab.page.locator('.upload').dispatchEvent('drop', { dataTransfer });
}

spec('the capture page', (test) => {
  test('each download of an upload gets its verdict and its charts, for a read-only user too', async (tab) => {
    await tab.open('capture');
    await upload(tab, 'downloads.pcap.gz', gzipSync(capture()));
    await tab.says(/downloads\.pcap\.gz: [\d,]+ frames/);
    for (const [name, limit] of [[SLOW_SENDER, 'sender'], [LOSSY_PATH, 'network'], [SLOW_READER, 'receiver']]) {
      await tab.page.getByRole('radio', { name }).check();
      await tab.says(`Limited by the ${limit}`);
      assert.equal(await tab.page.locator('canvas').count(), 4);
    }
  }, { user: 'VIEWER' });

  test('bursts with silence between them are drawn as bursts, VLANs are named, and copies counted', async (tab) => {
    await tab.open('capture');
    await upload(tab, 'bursts.pcap', readFileSync(given('BURSTS')));
    await tab.says('Skipped: 2. Mended: 0.', /2 frames.*cop/);
    for (const vlan of [10, 20]) {
      await tab.page.getByRole('radio', { name: `:43000, VLAN ${vlan}` }).check();
    }
    const inked = await tab.page.locator('figure', { hasText: 'Goodput' }).locator('canvas')
      .evaluate((canvas: HTMLCanvasElement) => {
        const { data, width } = canvas.getContext('2d')!.getImageData(0, 0, canvas.width, canvas.height);
        const isLine = (at: number) => data[4 * at + 3]! > 200 && data[4 * at + 2]! > data[4 * at]! + 120;
        const columns = Array.from({ length: data.length / 4 }, (_, at) => at).filter(isLine).map((at) => at % width);
        return [...new Set(columns)].sort((one, other) => one - other);
      });
    assert.equal(inked.filter((column) => !inked.includes(column - 1)).length, 3, 'the first burst too');
    assert.ok(inked.length < 60, `${inked.length} columns of the chart have a line`);
    await tab.page.screenshot({ path: screenshotPath('bursts'), fullPage: true });
  });

  test('a file may be dropped on the page', async (tab) => {
    await tab.open('capture');
    await drop(tab, 'quiet.pcap', capture().subarray(0, PCAP_HEADER_BYTES));
    await tab.says('quiet.pcap: 0 frames', 'no TCP connection that carries data');
  });

  test('a file that is empty, too large or no capture is refused with the cause', async (tab) => {
    tab.provokes(/get-capture-diagnosis.*400/);
    await tab.open('capture');
    const alert = tab.page.getByRole('alert');
    await upload(tab, `${given('MARKUP')}.pcap`.replace('/', ''), Buffer.alloc(0));
    await sees(alert, '<b id=markup>', 'is empty');
    await drop(tab, 'large.pcap', Buffer.alloc(0), (12 << 20) + 1);
    await sees(alert, 'larger than 12 MiB', 'Compress it');
    await drop(tab, 'large.pcap.gz', gzipSync(''), 12 << 20);
    await sees(alert, 'larger than 12 MiB', 'compressed already');
    await upload(tab, 'letter.txt', Buffer.from('Dear operator, this is not a capture.'));
    await sees(alert, 'not a pcap');
    await tab.audit();
  });
});
