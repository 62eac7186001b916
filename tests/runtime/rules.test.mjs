// The host's members, by interface.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { traitsOf } from '../../runtime-js/host/rules.js';

const has = (trait) => (name) => traitsOf(name.split('.').slice(0, -1), name.split('.').at(-1)).has(trait);

test('a call is a read by its interface, and the unknown is an effect', () => {
  const reads = [
    'Element.getAttribute',
    'HTMLDivElement.Element.closest',
    'Storage.getItem',
    'Headers.get',
    'Range.intersectsNode',
  ];
  const effects = [
    'WebGLRenderingContext.getExtension',
    'IDBObjectStore.get',
    'AnalyserNode.getByteFrequencyData',
    'HTMLFormElement.checkValidity',
    'Geolocation.getCurrentPosition',
    'Window.issueRefund',
    'Window.getTotal',
    'constructor.get',
  ];
  assert.deepEqual([...reads, ...effects].filter(has('read')), reads);
});

test('an attribute is constant by its interface', () => {
  assert.deepEqual(
    ['Window.top', 'CSSStyleDeclaration.top', 'HTMLElement.style', 'Node.parentNode'].filter(has('constant')),
    ['Window.top', 'HTMLElement.style'],
  );
});

test('scenes observe the page, storage and the network, and not sound or other realms', () => {
  const observed = [
    'Node.appendChild',
    'CSSStyleDeclaration.color',
    'CanvasRenderingContext2D.fillRect',
    'Storage.setItem',
    'History.pushState',
    'Window.fetch',
    'XMLHttpRequest.new',
    'Window.alert',
    'Window.setTimeout',
    'EventTarget.addEventListener',
  ];
  const hidden = [
    'AudioScheduledSourceNode.start',
    'HTMLMediaElement.play',
    'Window.postMessage',
    'Worker.postMessage',
    'WebGLRenderingContext.getExtension',
    'Window.issueRefund',
  ];
  assert.deepEqual([...observed, ...hidden].filter(has('observed')), observed);
});
