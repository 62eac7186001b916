// A Three.js scene graph as plain data: what is drawn, and none of the fields that an app's subclasses add.
//
// Floats have four decimals, ids are left out, and so is a setting that has its usual value.

const OBJECT_KEYS = `visible castShadow receiveShadow renderOrder background backgroundIntensity environment fog
  overrideMaterial instanceMatrix instanceColor morphTargetInfluences`.split(/\s+/);
const LIGHT_KEYS = 'color groundColor intensity distance decay angle penumbra width height'.split(' ');
const CAMERA_KEYS = 'fov aspect near far zoom left right top bottom'.split(' ');
const TEXTURE_KEYS = `mapping wrapS wrapT magFilter minFilter colorSpace encoding flipY offset repeat rotation`.split(
  ' ',
);
const UNSEEN_KEY = /^(uuid|id|version|userData|needsUpdate|listeners|program|is[A-Z].*)$/;
/** @type {Map<string, unknown>} For any other key, the usual value is a falsy one. */
const USUAL = new Map([
  ...`visible depthTest depthWrite colorWrite toneMapped allowOverride`.split(' ').map((key) => usual(key, true)),
  ...`opacity blending backgroundIntensity lightMapIntensity aoMapIntensity emissiveIntensity envMapIntensity bumpScale
    displacementScale reflectivity wireframeLinewidth`
    .split(/\s+/)
    .map((key) => usual(key, 1)),
  ...['stencilFail', 'stencilZFail', 'stencilZPass'].map((key) => usual(key, 7680)),
  ...Object.entries({ blendSrc: 204, blendDst: 205, blendEquation: 100, blendColor: '#000000', depthFunc: 3 }),
  ...Object.entries({ stencilWriteMask: 255, stencilFunc: 519, stencilFuncMask: 255, refractionRatio: 0.98 }),
  ...Object.entries({ wireframeLinecap: 'round', wireframeLinejoin: 'round' }),
]);
const DEEPEST = 5;
const LONGEST = 16;
const LONGEST_TEXT = 200;

/** @type {(key: string, value: unknown) => [string, unknown]} */
function usual(key, value) {
  return [key, value];
}

/** @param {number} number */
const rounded = (number) => (Number.isFinite(number) ? Math.round(number * 1e4) / 1e4 : `${number}`);

/** @param {ArrayLike<number> | string} items */
function digest(items) {
  let hash = 0x811c9dc5;
  for (let index = 0; index < items.length; index++) {
    const item = typeof items === 'string' ? items.charCodeAt(index) : Math.round(Number(items[index]) * 1e4);
    hash = Math.imul(hash ^ item, 0x01000193);
    hash ^= hash >>> 15;
  }
  const unit = typeof items === 'string' ? 'characters' : 'numbers';
  return `${items.length} ${unit}, hash ${(hash >>> 0).toString(16).padStart(8, '0')}`;
}

/** @type {(value: any, depth: number) => unknown} */
function setting(value, depth) {
  if (typeof value === 'number') return rounded(value);
  if (typeof value === 'string') return value.length > LONGEST_TEXT ? digest(value) : value;
  if (typeof value === 'function') return undefined;
  if (typeof value !== 'object' || value === null) return value;
  if (depth > DEEPEST || value instanceof Node) return '(not read)';
  if (ArrayBuffer.isView(value)) return digest(/** @type {any} */ (value));
  if (Array.isArray(value)) {
    const items = value.map((item) => setting(item, depth + 1));
    return items.length > LONGEST ? digest(JSON.stringify(items)) : items;
  }
  if (value.getHexString) {
    const { r, g, b } = value;
    return Math.max(r, g, b) <= 1 ? `#${value.getHexString()}` : setting({ r, g, b }, depth);
  }
  if (value.toArray && 'x' in value)
    return Object.fromEntries([...'xyzw'].filter((axis) => axis in value).map((axis) => [axis, rounded(value[axis])]));
  if (value.elements) return Array.from(value.elements, rounded).join(' ');
  if (value.itemSize) return digest(value.array);
  if ('magFilter' in value && 'image' in value)
    return { image: imageOf(value.image), ...settings(value, TEXTURE_KEYS, depth) };
  if (value.matrixWorld) return labelOf(value);
  return settings(value, keysOf(value), depth);
}

/** @type {(holder: any, keys: string[], depth: number) => Record<string, unknown>} */
function settings(holder, keys, depth) {
  const entries = keys.map((key) => usual(key, setting(holder[key], depth + 1)));
  return Object.fromEntries(
    entries.filter(([key, value]) => (USUAL.has(key) ? value != null && value !== USUAL.get(key) : value)),
  );
}

/** @type {(object: object) => string[]} A property with a setter keeps its value under `_name`. */
const keysOf = (object) =>
  Object.keys(object)
    .map((key) => key.replace(/^_+/, ''))
    .filter((key) => !UNSEEN_KEY.test(key))
    .sort();

/** @type {(image: any) => unknown} The pixels of a picture or a canvas are left to the smoke test. */
function imageOf(image) {
  if (Array.isArray(image)) return image.map(imageOf);
  if (!image) return null;
  const source = typeof image.src === 'string' && !image.src.startsWith('blob:') ? image.src : image.data;
  return [`${image.width}x${image.height}`, setting(source, 0)].filter(Boolean).join(', ');
}

/** @param {any} geometry */
function geometryOf(geometry) {
  const { type, attributes, index, drawRange, vertices } = geometry;
  const range = drawRange && (drawRange.start > 0 || drawRange.count < Infinity) ? drawRange : undefined;
  const parts = { type, attributes, index, vertices, drawRange: range };
  return settings(parts, Object.keys(parts), 0);
}

/** @param {any} object */
const labelOf = (object) =>
  /^[^\d]/.test(object.name) ? `${object.name}` : `${object.type ?? 'Object3D'}${object.name ?? ''}`;

/** @type {(objects: any[], describe: (object: any) => unknown) => Record<string, unknown>} */
export function byLabel(objects, describe) {
  const [described, seen] = [Object.create(null), new Map()];
  for (const object of objects) {
    const label = labelOf(object);
    let key = label;
    while (key in described) key = `${label}#${seen.set(label, (seen.get(label) ?? 1) + 1).get(label)}`;
    described[key] = describe(object);
  }
  return described;
}

/** @type {(object: any) => Record<string, unknown>} */
export function graphOf(object) {
  const { position, quaternion, scale, geometry, material, children } = object;
  const isLight = 'intensity' in object && 'color' in object;
  const keys = [...OBJECT_KEYS, ...(isLight ? LIGHT_KEYS : []), ...(object.projectionMatrix ? CAMERA_KEYS : [])];
  // A quaternion and its negative are one rotation.
  const sign = Math.sign([...'wxyz'].map((axis) => Number(rounded(quaternion[axis]))).find(Boolean) ?? 1);
  const isTurned = [...'xyz'].some((axis) => rounded(quaternion[axis]) !== 0);
  return {
    type: object.type,
    position: setting(position, 0),
    quaternion: isTurned
      ? Object.fromEntries([...'xyzw'].map((axis) => [axis, rounded(sign * quaternion[axis])]))
      : undefined,
    scale: [...'xyz'].some((axis) => rounded(scale[axis]) !== 1) ? setting(scale, 0) : undefined,
    matrix: object.matrixAutoUpdate ? undefined : setting(object.matrix, 0),
    layers: object.layers?.mask === 1 ? undefined : object.layers?.mask,
    count: object.instanceMatrix ? object.count : undefined,
    target: isLight ? setting(object.target?.position, 0) : undefined,
    ...settings(object, keys, 0),
    geometry: geometry && geometryOf(geometry),
    material: setting(material, 0),
    children: children.length > 0 ? byLabel(children, graphOf) : undefined,
  };
}
