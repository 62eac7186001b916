// Uses the reports of fixtures/report, as pinned and after an edit, with a mouse and a keyboard in plain Chrome.

const assert = require('node:assert/strict');
const { beforeEach, test } = require('node:test');
const { pathToFileURL } = require('node:url');
const chrome = require('./chrome.cjs');

const [green, red] = process.argv.slice(2).map((file) => pathToFileURL(file).href);
const MARKUP = '</script><img src=x onerror=alert(1)>';
const { texts, shows, visit } = chrome;
let page;
beforeEach(() => (page = chrome.page));

test('the map has a tile for each function, in the colour of its status', async () => {
  await visit(green);
  assert.deepEqual(await texts('.legend button'), ['4pinned', '1not run']);
  const map = await (await page.$('canvas')).boundingBox();
  const colours = {};
  for (let tile = 0; tile < 36; tile++) {
    const [x, y] = [(map.width * ((tile % 6) + 0.5)) / 6, (map.height * (Math.floor(tile / 6) + 0.5)) / 6];
    await page.mouse.move(map.x + x, map.y + y);
    const pixel = (canvas, x, y) => canvas.getContext('2d').getImageData(x, y, 1, 1).data.join();
    colours[(await texts('.tip b'))[0]] = await page.$eval('canvas', pixel, x, y);
  }
  assert.deepEqual(Object.keys(colours).sort(), ['label', 'onclick', 'refund', 'sell', 'shipping']);
  assert.equal(colours.shipping, colours.onclick);
  assert.notEqual(colours.shipping, colours.refund);

  const [name] = await texts('.tip b');
  await page.mouse.down().then(() => page.mouse.up());
  await shows('.detail h2', name);
});

test('the keyboard finds a function, which shows its branches, cases and missed mutants', async () => {
  await visit(green);
  await page.keyboard.type('/negative');
  assert.deepEqual(await texts('.row .name'), ['shipping']);
  await page.keyboard.press('Enter');
  await shows('.detail header', '3 of 4 branches taken');
  assert.match((await texts('.dead-line')).join(), /throw new RangeError/);
  assert.deepEqual((await texts('.case .result')).sort(), ['→ returns 0', '→ returns 490']);
  await shows('.detail .mutant', 'cents > 5000');

  await page.keyboard.press('Escape');
  await page.keyboard.press('j');
  await shows('.detail h2', 'label');
  await shows('.case', MARKUP);
});

test('the other views show mutants, screenshots and shared state', async () => {
  await visit(green);
  await page.keyboard.press('3');
  await shows('.mutant', 'cents > 5000');
  await page.keyboard.press('4');
  await shows('.state', 'buy');
  assert.equal(await page.$eval('.state img', (image) => image.decode().then(() => image.naturalWidth)), 1024);
  await page.keyboard.press('5');
  await shows('.variable h3', 'sold');
  assert.deepEqual(await texts('.variable a'), ['sell', 'refund', 'onclick']);
});

test('the theme follows the system, and a key turns it', async () => {
  const isDark = () => page.$eval('body', (body) => getComputedStyle(body).backgroundColor.match(/\d+/)[0] < 128);
  for (const value of ['dark', 'light']) {
    await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value }]);
    await visit(green);
    assert.equal(await isDark(), value === 'dark');
    await page.keyboard.press('t');
    assert.equal(await isDark(), value !== 'dark');
    await page.evaluate(() => localStorage.clear());
  }
});

test('drift opens first, with both values and both versions side by side', async () => {
  await visit(red);
  assert.equal((await texts('.card h2'))[0], 'label');
  assert.deepEqual(await texts('.card:has(> pre) > .sides mark'), ['x1', 'x2', 'x1', 'x2']);
  await shows('.card', MARKUP);
  assert.equal(await page.$('img'), null);
});

test('nothing was loaded, thrown or run by recorded text', chrome.hadNoSurprise);
