// One plain Chrome for a file of tests, in which any error, dialog or request to elsewhere is a surprise.

const assert = require('node:assert/strict');
const { after, before } = require('node:test');
const puppeteer = require('puppeteer-core');

const surprises = [];
const chrome = {
  page: undefined,
  texts: (selector) => chrome.page.$$eval(selector, (found) => found.map((element) => element.textContent)),
  shows: (selector, text) =>
    chrome.page.waitForFunction(
      (selector, text) => [...document.querySelectorAll(selector)].some((it) => it.textContent.includes(text)),
      {},
      selector,
      text,
    ),
  visit: async (address) => (await chrome.page.goto('about:blank'), chrome.page.goto(address)),
  hadNoSurprise: () => assert.deepEqual(surprises, []),
};

before(async () => {
  const args = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  const browser = await puppeteer.launch({ executablePath: process.env.CHROME, args, pipe: true, timeout: 120_000 });
  const page = (chrome.page = await browser.newPage());
  await page.setViewport({ width: 1200, height: 800 });
  page.on('pageerror', (error) => surprises.push(error.message));
  page.on('console', (message) => message.type() === 'error' && surprises.push(message.text()));
  page.on('dialog', (dialog) => (surprises.push(dialog.message()), dialog.dismiss()));
  page.on('request', (request) => /^data:|^file:.*\/report\.html/.test(request.url()) || surprises.push(request.url()));
});
after(() => chrome.page.browser().close());

module.exports = chrome;
