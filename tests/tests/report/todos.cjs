// Uses the reports of fixtures/report-todos, on a desktop and on a phone. The argument has the folder of each workspace.

const assert = require('node:assert/strict');
const { execSync } = require('node:child_process');
const { statSync } = require('node:fs');
const { beforeEach, describe, test } = require('node:test');
const { pathToFileURL } = require('node:url');
const chrome = require('./chrome.cjs');

const folders = require(process.argv[2]);
const { texts, shows } = chrome;
let page;

const fileOf = (name) => `${folders[name]}/.lab/characterize/reports/report.html`;
const visit = (name, hash = '') => chrome.visit(pathToFileURL(fileOf(name)).href + hash);
const text = async (selector) => (await texts(selector)).join('\n');
const hash = () => page.evaluate(() => decodeURIComponent(location.hash));
const scrolled = () => page.$eval('main', (main) => main.scrollTop);
const press = async (...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};
const tracepin = (name, command) => execSync(command, { cwd: folders[name], encoding: 'utf8', stdio: 'pipe' });

async function click(selector, label) {
  const all = await page.$$(selector);
  const found = all[(await texts(selector)).findIndex((one) => one.includes(label))];
  assert(found, `no ${selector} has ${label}`);
  await found.click();
}

async function back(expected) {
  await page.evaluate(() => history.back());
  await page.waitForFunction((expected) => location.hash === expected, {}, expected);
}

/** Whether a finger could touch it without scrolling. */
const isInSight = (selector) =>
  page.$eval(selector, (element) => {
    const { left, top, height } = element.getBoundingClientRect();
    const touched = document.elementFromPoint(left + 4, top + Math.min(height / 2, 8));
    return element.contains(touched) && element.checkVisibility({ opacityProperty: true });
  });

function saysWhatIsSo() {
  test('the verdict leads, with each difference and the function that made it', async () => {
    await visit('changed');
    assert.equal((await texts('.top .badge'))[0], 'changed');
    assert(await isInSight('.verdict'));
    const { differences, mismatches } = folders.verification;
    assert(differences.length > 0);
    for (const change of [...differences, ...mismatches]) {
      const card = await text(`.card[data-subject="${change.id}"]`);
      for (const fact of [change.function, change.where, change.recorded, change.replayed, `step ${change.step}`])
        assert(card.includes(fact), `${fact} is not in ${card}`);
    }
  });

  test('a new form shows the state that moved', async () => {
    await visit('reshaped');
    assert.equal(await text('.verdict .badge'), 'same');
    assert.match(await text('.card'), /State that has moved.*todos → .*items/s);
  });

  test("the commands are the terminal's", async () => {
    await visit('changed');
    const { next, ifIntended } = folders.verification;
    assert.deepEqual(new Set(await texts('.intended code')), new Set(ifIntended.map((it) => `${it} --reason=…`)));
    assert.deepEqual(new Set(await texts('.next code')), new Set(next));
  });

  test("a case's path leaves out the callback that it does not run", async () => {
    await visit('same', '#code/Controller.addItem');
    await shows('.detail header', '2 of 2 branches taken');
    const card = (await page.$$('.case'))[(await texts('.case')).findIndex((one) => one.includes('addItem(" ")'))];
    await (await card.$('.path')).click();
    assert.match(await text('.dead-line'), /draw\(store\.todos\)/);
    assert.doesNotMatch(await text('.dead-line'), /return;/);
    assert.deepEqual(await texts('.source .note'), ['true in this case']);
  });

  test('what cannot be known is unknown, with the reason', async () => {
    await visit('unloaded', '#sharing');
    assert.match(await text('.empty'), /^UnknownToday's code does not load: .*bundle\.js/);
    await press('3');
    assert.match(await text('.empty'), /^Unknown.*the code has changed since they ran/);
    assert.doesNotMatch(await text('body > :not(script)'), /0 caught/);
  });

  test("a failed state has the recorded picture and today's, side by side", async () => {
    await visit('changed', '#states/1-add');
    assert.deepEqual(await texts('.target figcaption'), ['Recorded', 'Today']);
    const look = (images) => images.map((image) => ({ source: image.src, top: image.getBoundingClientRect().top }));
    await page.$$eval('img', (images) => Promise.all(images.map((image) => image.decode())));
    const [recorded, today] = await page.$$eval('.target img', look);
    assert(recorded.source !== today.source && recorded.top === today.top);
  });

  test('the broken value is the red one, and a function has the name that it is given', async () => {
    await visit('changed');
    const isRed = (cell) => getComputedStyle(cell).backgroundColor.match(/\d+/g).slice(0, 2).reduce((r, g) => r - g) > 0;
    assert.deepEqual([await page.$eval('.sides td', isRed), await page.$eval('.sides td + td', isRed)], [false, true]);
    await visit('same', '#code/$live');
    assert.equal(await text('.detail h2'), '$live');
  });
}

function withholdsNothing() {
  test('an inconclusive case and a doubt have their next steps', async () => {
    await visit('unknown');
    assert.equal(await text('.verdict .badge'), 'unknown');
    assert.match(await text('.card'), /that takes a browser.*help: install Chrome/s);
    assert.match(await text('.card:has(.badge.inconclusive) .next'), /tracepin replay --case=/);
  });

  test('a case that is cut off opens', async () => {
    await visit('same', '#code/newTodo');
    assert.match(await text('.case .result'), /…/);
    await click('.case button', 'In full');
    assert.match(await text('.case .result'), /^[^…]*by: \{ name: "the deepest value" \}[^…]*$/);
  });

  test('a minified bundle is shown as its sources', async () => {
    await visit('minified', '#code/Controller.addItem');
    assert.match(await text('.detail header'), /src\/todos\.js:16/);
    const lines = await texts('.source code');
    assert.deepEqual([lines.length, lines[2], lines.at(-1)], [9, "  if (title.trim() === '') {", '}']);
  });

  test('a root cause leads to its state, its case and its edited line, and has an address', async () => {
    const cause = '.card:has(> .title > .badge.failed):has(> .facts a[href*="case="])';
    await visit('changed');
    await page.click(`${cause} .anchor`);
    const address = await hash();
    await page.reload();
    assert(await isInSight(`${cause}.target`));
    await click('.target > .facts a', '1-add');
    assert.equal(await text('.state.target h2'), '1-add');
    await back(address);
    await page.click('.target > .facts a[href*="case="]');
    assert(await isInSight('.case.target'));
    await back(address);
    await click('.target > .message a', 'line 27');
    assert.match(await text('.source .line.edited.target'), /completed: true/);
    assert(await isInSight('.line.target'));
  });

  test('a mutant leads to its closest cases, and those that no test reaches are listed', async () => {
    await visit('same', '#mutants');
    assert.match(await text('.unreached'), /neverRuns/);
    await page.click('.mutant summary');
    await page.click('.mutant details a[href*="case="]');
    assert(await isInSight('.case.target'));
  });
}

function keepsTheUser() {
  test('Enter opens the top hit, however the source spells it', async () => {
    for (const query of ['addItem', 'Controller.prototype.addItem']) {
      await visit('same', '#code/Store.save');
      await page.keyboard.type(`/${query}\n`);
      assert.equal(await text('.detail h2'), 'Controller.addItem');
    }
  });

  test("a state's id finds that state", async () => {
    await visit('same');
    await page.keyboard.type('/1-add');
    assert((await texts('.row .name')).includes('Store.save'));
    await press('Enter');
    assert.equal(await text('.state.target h2'), '1-add');
  });

  test('a search stays in its view', async () => {
    await visit('same', '#mutants');
    await page.keyboard.type('/neverRuns');
    assert.equal(await hash(), '#mutants?q=neverRuns');
    const cards = await texts('.mutant');
    assert(cards.length > 0 && cards.every((card) => card.includes('neverRuns')));
  });

  test('a filter shows itself, is in the address, and does not follow a link', async () => {
    await visit('same');
    await click('.legend button', 'not run');
    await page.keyboard.type('/addItem');
    await page.reload();
    assert.deepEqual([await hash(), await text('.count [role=status]')], ['#code?only=not-run&q=addItem', 'No match']);
    assert.match(await text('.notes'), /^Only not run\. Show all \d+ functions/);
    await press('4');
    await click('.state a', 'cases of');
    assert.match(await text('.count [role=status]'), /\d+ functions/);
  });

  test('Back undoes a search, and keeps the scroll position', async () => {
    await visit('same', '#code');
    await page.keyboard.type('/draw');
    await back('#code');
    assert.equal(await page.$eval('input', (field) => field.value), '');

    await visit('same', '#mutants');
    const link = await page.$('.unreached a');
    await link.scrollIntoView();
    const top = await scrolled();
    await link.click();
    await back('#mutants');
    assert(top > 0 && (await scrolled()) === top);
  });

  test('an address that names nothing says so, and the theme outlasts a reload', async () => {
    await visit('same', '#code/Nope');
    assert.match(await text('[role=alert]'), /There is no function Nope/);
    assert(await isInSight('[role=alert]'));
    const colour = () => page.$eval('body', (body) => getComputedStyle(body).backgroundColor);
    const before = await colour();
    await press('t');
    await page.reload();
    assert.notEqual(await colour(), before);
    await page.evaluate(() => localStorage.clear());
  });

  test('the keys work after a change of view, and in a menu', async () => {
    for (const [name, key] of Object.entries({ same: '3', changed: '4' })) {
      await visit(name, '#code/draw');
      await press(key, 'PageDown');
      await page.waitForFunction(() => document.querySelector('main').scrollTop > 0);
      await press('1');
      assert.equal(await text('.detail h2'), 'draw');
    }
    await page.focus('select[aria-label="Colour by"]');
    await press('5');
    assert.equal(await hash(), '#sharing');
  });

  test('what is tapped opens in sight', async () => {
    await visit('same');
    await page.$eval('.zoom', (buttons) => buttons.scrollIntoView({ block: 'center' }));
    assert(await isInSight('.zoom button'));
    await click('.row', 'Store.save');
    assert(await isInSight('.detail h2'));

    await press('4');
    await page.click('.state:last-child .shot');
    assert(await isInSight('dialog.large img'));
    await press('Escape');
    await page.waitForSelector('dialog.large', { hidden: true });
  });

  test('the groups of cuts are drawn in their order, and no view is wider than the screen', async () => {
    await visit('changed', '#sharing');
    assert.deepEqual((await texts('.cut')).slice(0, 2), ['1. Store', '2. Controller']);
    assert.match(await text('[data-subject="group:Controller"]'), /needs Store/);
    for (const key of '12345') {
      await press(key);
      assert(await page.$eval('main', (main) => main.scrollWidth <= main.clientWidth), `view ${key}`);
    }
  });
}

for (const width of [1200, 390]) {
  describe(`${width} pixels wide`, () => {
    beforeEach(() => (page = chrome.page).setViewport({ width, height: 600 }));
    saysWhatIsSo();
    withholdsNothing();
    keepsTheUser();
  });
}

describe('once', () => {
  test('the page is a small part of its screenshots', () => {
    const png = statSync(`${folders.same}/.lab/characterize/traces/1-add.png`).size;
    assert(png > 200_000 && statSync(fileOf('same')).size < png, `${statSync(fileOf('same')).size} for two of ${png}`);
  });

  test("the page's own commands end green, once they have a reason", async () => {
    await visit('changed');
    const [unfinished] = await texts('.intended code');
    assert.throws(() => tracepin('changed', unfinished), /say why/);
    await page.type('.reason', "It's done at once");
    for (const command of new Set(await texts('.intended code'))) tracepin('changed', command);
    assert.equal(JSON.parse(tracepin('changed', 'tracepin verify --json')).verdict, 'same');
  });

  test('nothing was loaded, thrown or run by recorded text', chrome.hadNoSurprise);
});
