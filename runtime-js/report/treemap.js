// The map of the code. It is a canvas, since a large bundle has ten thousand tiles.

import { counted, fill, h, visible } from './dom.js';
import { layOut, rootTile } from './layout.js';

/** @typedef {import('./data.js').Fn} Fn */

const [HEADER, CHARACTER_WIDTH, MOST_ZOOM, DRAG_PIXELS] = [15, 6.1, 200, 4];

export class Treemap {
  root = rootTile();
  canvas = /** @type {HTMLCanvasElement} */ (
    h('canvas', { role: 'img', 'aria-label': 'A map of the code. The list has the same functions.' })
  );
  tip = h('div.tip', { hidden: '' });
  /** @type {{fn: Fn, box: number[]}[]} The tiles in sight. */
  drawn = [];
  view = { scale: 1, x: 0, y: 0 };
  /** @type {(fn: Fn) => string} */
  toneOf = (fn) => fn.tone;
  /** @type {Set<Fn> | undefined} The others are faded. */
  matches;
  /** @type {Fn | undefined} */
  selected;
  frame = 0;

  /** @param {(fn: Fn) => void} choose */
  constructor(choose) {
    const zoom = (/** @type {string} */ label, /** @type {string} */ text, /** @type {number} */ factor) =>
      h('button', { 'aria-label': label, title: label, click: () => this.zoom(factor) }, text);
    const buttons = [zoom('Zoom in', '+', 2), zoom('Zoom out', '−', 0.5), zoom('Show all', 'All', 0)];
    this.element = h('div.map', {}, this.canvas, h('div.zoom', {}, buttons), this.tip);
    new ResizeObserver(() => this.resize()).observe(this.canvas);
    this.listen(choose);
  }

  /** @param {(fn: Fn) => void} choose */
  listen(choose) {
    const { canvas, view } = this;
    let dragged = 0;
    canvas.addEventListener('pointerdown', (event) => {
      dragged = 0;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener('pointermove', (event) => {
      if (event.buttons !== 1) return this.point(event);
      dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
      Object.assign(view, { x: view.x + event.movementX, y: view.y + event.movementY });
      this.zoom(1);
    });
    canvas.addEventListener('pointerleave', () => (this.tip.hidden = true));
    canvas.addEventListener('click', (event) => {
      const fn = dragged < DRAG_PIXELS && this.functionUnder(event);
      this.tip.hidden = true;
      if (fn) choose(fn);
    });
    const onWheel = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      this.zoom(2 ** (-event.deltaY / (event.deltaMode ? 10 : 250)), event.offsetX, event.offsetY);
    };
    canvas.addEventListener('wheel', onWheel, { passive: false });
  }

  /** @type {(event: MouseEvent) => Fn | undefined} */
  functionUnder({ offsetX: x, offsetY: y }) {
    return this.drawn.find(({ box }) => box[0] <= x && x < box[2] && box[1] <= y && y < box[3])?.fn;
  }

  /** @param {MouseEvent} event */
  point(event) {
    const [fn, { tip, canvas }] = [this.functionUnder(event), this];
    tip.hidden = !fn;
    if (!fn) return;
    const branches = fn.branches.length > 0 && ` · ${fn.taken} of ${counted(fn.branches.length, 'branch', 'branches')}`;
    const facts = [fn.tone.replace('-', ' '), ' · ', counted(fn.cases.length, 'case'), branches];
    fill(tip, h('b', {}, fn.id), h('div', {}, `${fn.file.name}:${fn.line}`), h('div', {}, facts));
    const below = event.offsetY + 16 + tip.offsetHeight < canvas.clientHeight;
    tip.style.left = `${Math.max(0, Math.min(event.offsetX + 12, canvas.clientWidth - tip.offsetWidth))}px`;
    tip.style.top = `${below ? event.offsetY + 16 : event.offsetY - 8 - tip.offsetHeight}px`;
  }

  /** @type {(factor: number, x?: number, y?: number) => void} The point stays where it is: by default, the selected tile. */
  zoom(factor, x, y) {
    const { view, canvas } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    const box = this.drawn.find(({ fn }) => fn === this.selected)?.box ?? [0, 0, width, height];
    [x, y] = [x ?? (box[0] + box[2]) / 2, y ?? (box[1] + box[3]) / 2];
    const scale = Math.min(MOST_ZOOM, Math.max(1, view.scale * factor));
    view.x = Math.min(0, Math.max(width * (1 - scale), x - ((x - view.x) * scale) / view.scale));
    view.y = Math.min(0, Math.max(height * (1 - scale), y - ((y - view.y) * scale) / view.scale));
    view.scale = scale;
    this.tip.hidden = true;
    this.redraw();
  }

  resize() {
    const { canvas } = this;
    if (canvas.clientWidth === 0) return;
    [canvas.width, canvas.height] = [canvas.clientWidth, canvas.clientHeight].map((size) => size * devicePixelRatio);
    layOut(this.root, canvas.clientWidth, canvas.clientHeight);
    Object.assign(this.view, { scale: 1, x: 0, y: 0 });
    this.draw();
  }

  redraw() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.draw());
  }

  /** @returns {(name: string) => string} Resolves a colour of the style sheet in the present theme. */
  palette() {
    const known = new Map();
    return (name) => {
      if (!known.has(name)) {
        this.canvas.style.color = `var(--${name})`;
        known.set(name, getComputedStyle(this.canvas).color);
      }
      return known.get(name);
    };
  }

  draw() {
    const { canvas, view } = this;
    const [width, height, colour] = [canvas.clientWidth, canvas.clientHeight, this.palette()];
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width, height);
    pen.font = `10px ${getComputedStyle(canvas).fontFamily}`;
    this.drawn = [];

    /** @type {(text: string, box: number[], ink: string) => void} */
    const write = (text, [left, top, right], ink) => {
      const room = Math.floor((right - Math.max(left, 0) - 6) / CHARACTER_WIDTH);
      if (room < Math.min(6, text.length)) return;
      pen.fillStyle = colour(ink);
      pen.fillText(visible(text.length > room ? `${text.slice(0, room - 1)}…` : text), Math.max(left, 0) + 3, top + 11);
    };
    /** @type {(tile: import('./layout.js').Tile, box: number[], heading: string) => void} */
    const drawTile = ({ fn, label, children }, box, heading) => {
      let [left, top, right, bottom] = box;
      if (right < 0 || bottom < 0 || left > width || top > height) return;
      const gap = Math.min(right - left, bottom - top) > 3 ? 1 : 0;
      if (fn) {
        const tone = this.toneOf(fn);
        pen.globalAlpha = this.matches && !this.matches.has(fn) ? 0.16 : 1;
        pen.fillStyle = colour(tone);
        // One tiny failing function in a large bundle must still be seen.
        const least = tone === 'failed' ? 3 : 0;
        pen.fillRect(left, top, Math.max(least, right - left - gap), Math.max(least, bottom - top - gap));
        const name = label.slice(label.lastIndexOf('>') + 1);
        const short = name.startsWith(`${heading}.`) ? name.slice(heading.length + 1) : name;
        if (bottom - top > HEADER) write(short, box, tone === 'failed' ? 'on-failed' : 'text');
        pen.globalAlpha = 1;
        this.drawn.push({ fn, box });
        return;
      }
      const isFramed = label && right - left > 50 && bottom - top > 2.5 * HEADER;
      if (isFramed) {
        pen.fillStyle = colour('map-header');
        pen.fillRect(left, top, right - left - 1, HEADER - 1);
        write(label, box, 'text');
        [left, top, right, bottom, heading] = [left + 1, top + HEADER, right - 1, bottom - 1, label];
      }
      for (const child of children) {
        const x = (/** @type {number} */ side) => Math.round(left + child.box[side] * (right - left));
        const y = (/** @type {number} */ side) => Math.round(top + child.box[side] * (bottom - top));
        drawTile(child, [x(0), y(1), x(2), y(3)], heading);
      }
      // Last, since the smallest tiles leave no gap for it.
      Object.assign(pen, { strokeStyle: colour('group'), lineWidth: 1 });
      if (isFramed) pen.strokeRect(box[0] + 0.5, box[1] + 0.5, box[2] - box[0] - 2, box[3] - box[1] - 2);
    };
    drawTile(this.root, [view.x, view.y, view.x + width * view.scale, view.y + height * view.scale], '');

    const box = this.drawn.find(({ fn }) => fn === this.selected)?.box;
    if (!box) return;
    const margin = Math.min(box[2] - box[0], box[3] - box[1]) < 12 ? 4 : -1;
    Object.assign(pen, { strokeStyle: colour('text'), lineWidth: 2 });
    pen.strokeRect(
      box[0] - margin,
      box[1] - margin,
      box[2] - box[0] + 2 * margin - 1,
      box[3] - box[1] + 2 * margin - 1,
    );
  }
}
