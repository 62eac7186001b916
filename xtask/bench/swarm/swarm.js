// Dots that chase each other: every click and frame reads state, draws and asks for randomness.

const pen = document.querySelector('canvas').getContext('2d');
const dots = Array.from({ length: 30 }, makeDot);

function makeDot() {
  return { x: Math.random() * 400, y: Math.random() * 300 };
}

function chase(dot, target) {
  const angle = Math.atan2(target.y - dot.y, target.x - dot.x) + Math.random() - 0.5;
  dot.x += Math.cos(angle);
  dot.y += Math.sin(angle);
}

function move() {
  dots.forEach((dot, index) => chase(dot, dots[(index + 1) % dots.length]));
  pen.clearRect(0, 0, 400, 300);
  for (const dot of dots) pen.fillRect(dot.x, dot.y, 3, 3);
  document.querySelector('output').textContent = `${dots.length} dots`;
}

function run() {
  move();
  requestAnimationFrame(run);
}

document.getElementById('add').onclick = () => dots.push(makeDot());
document.getElementById('move').onclick = move;
document.getElementById('run').onclick = run;
