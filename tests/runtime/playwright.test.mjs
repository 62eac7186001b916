// What the import of a Playwright suite does beside the suite.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { HANDLERS } from '../../runtime-js/playwright/handlers.js';

test('a server that a route avoids is not asked', async () => {
  const asked = [];
  const servers = [0, 1].map(() => createServer((request, response) => response.end(`${asked.push(request.url) > 0}`)));
  await Promise.all(servers.map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
  const [avoided, own] = servers.map((server) => `http://127.0.0.1:${server.address().port}`);
  const reroute = (from, url) =>
    HANDLERS.continue({ object: { request: () => ({ method: () => 'GET', url: () => from }) }, params: { url } });
  try {
    await assert.rejects(reroute(`${avoided}/a.js`, `${own}/a.js`), /a route changes a request/);
    assert.deepEqual(asked, []);
    await reroute(`${own}/a.js`, `${own}/same.js`);
  } finally {
    for (const server of servers) server.close().closeAllConnections();
  }
});
