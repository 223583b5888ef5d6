const STEP = 24; // The height of one level of arcs.

// Draws arcs above a row of words, which must be on the page already.
function drawArcs(arcs, words) {
  const svg = make("svg", { role: "img", "aria-label": "How the words attach to each other" });
  words.before(svg);
  const box = words.getBoundingClientRect();
  const centres = [...words.children].map((word) => {
    const { left, width } = word.getBoundingClientRect();
    return left + width / 2 - box.left;
  });
  // An arc rises one level above the shorter ones that it overlaps.
  const placed = arcs
    .filter((arc) => arc.head !== null)
    .map((arc) => ({ ...arc, low: Math.min(arc.head, arc.dependent), high: Math.max(arc.head, arc.dependent) }))
    .sort((a, b) => a.high - a.low - (b.high - b.low));
  for (const arc of placed) {
    const below = placed.filter((other) => other.level && other.low < arc.high && arc.low < other.high);
    arc.level = 1 + Math.max(0, ...below.map((other) => other.level));
  }
  const top = Math.max(0, ...placed.map((arc) => arc.level));
  const roots = arcs.filter((arc) => arc.head === null).map((arc) => ({ ...arc, level: top + 1 }));
  const floor = (top + Math.min(roots.length, 1)) * STEP + 12;
  svg.setAttribute("width", box.width);
  svg.setAttribute("height", floor + 2);
  const labels = [];
  for (const { head, dependent, role, level } of [...placed, ...roots]) {
    const to = centres[dependent], y = floor - level * STEP;
    const side = head === null ? 0 : dependent < head ? -1 : 1;
    const from = head === null ? to : centres[head] + side * Math.max(12 - 2 * level, 4);
    const turn = 6 * side;
    const line = `M${from},${floor}V${y + 6}q0,-6 ${turn},-6H${to - turn}q${turn},0 ${turn},6V${floor}`;
    svg.append(make("path", { d: line }), make("path", { class: "tip", d: `M${to},${floor}l-3,-6h6z` }));
    labels.push(make("text", { x: (from + to) / 2, y: y + 4 }, role || (head === null ? "root" : "")));
  }
  svg.append(...labels);
}
