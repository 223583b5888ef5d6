"use strict";
// Text from users and databases enters the page only as text nodes and attribute values.
const form = document.getElementById("ask");
const result = document.getElementById("result");
const SVG = "http://www.w3.org/2000/svg";
const STEP = 24; // The height of one level of arcs.
let asked = 0;

function make(tag, attributes, ...children) {
  const drawn = ["svg", "path", "text"].includes(tag);
  const node = drawn ? document.createElementNS(SVG, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function add(title, ...nodes) {
  result.append(make("h2", {}, title), ...nodes);
}

function readTable(text) {
  const mark = [..."\t;,"].find((each) => text.trim().split("\n")[0].includes(each)) ?? ",";
  const cell = new RegExp(`(?: *"((?:[^"]|"")*)" *|([^${mark}\n]*))(${mark}|\n)`, "gy");
  const lines = [[]];
  for (const [, quoted, bare, end] of `${text}\n`.matchAll(cell)) {
    lines.at(-1).push((quoted?.replaceAll('""', '"') ?? bare.trim()) || null);
    if (end === "\n") lines.push([]);
  }
  const [header = [], ...rows] = lines.filter((line) => line.some(Boolean));
  return { header: header.map((name) => name ?? ""), rows };
}

// Offsets count code points, and a span may lie inside another.
function highlighted(letters, spans, start, end) {
  const parts = [];
  while (spans.length && spans[0].start < end) {
    const span = spans.shift();
    if (span.start < start) continue;
    const inside = highlighted(letters, spans, span.start, span.end);
    parts.push(letters.slice(start, span.start).join(""), make("mark", { "data-role": span.role }, ...inside));
    start = span.end;
  }
  return [...parts, letters.slice(start, end).join("")];
}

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

function show(parse) {
  if (parse.error) result.append(make("p", { class: "error" }, parse.error));
  for (const warning of parse.warnings) result.append(make("p", { class: "warning" }, warning));
  if (parse.meaning) add("Meaning", make("pre", { id: "meaning" }, parse.meaning));
  if (!parse.words.length) return;
  const meter = make("meter", { value: parse.confidence, low: 0.4, high: 0.7, optimum: 1 });
  add("Confidence", make("div", { id: "confidence", class: "line" }, meter, parse.confidence.toFixed(2)));

  if (parse.spans.length) {
    const letters = [...parse.question];
    const spans = [...parse.spans].sort((a, b) => a.start - b.start || b.end - a.end);
    add("Values", make("p", { id: "spans", dir: "auto" }, ...highlighted(letters, spans, 0, letters.length)));
  }

  const words = make("div", { id: "words" }, ...parse.words.map((word, place) => {
    const unknown = parse.unknown_words.includes(word) ? { class: "unknown", title: "Training never saw this word" } : {};
    return make("div", {}, make("span", unknown, word), make("code", {}, parse.tags[place] ?? ""));
  }));
  add(parse.arcs.length ? "Tags and arcs" : "Tags", make("div", { class: "scroll" }, words));
  if (parse.arcs.length) drawArcs(parse.arcs, words);

  if (parse.rows) {
    const row = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell ?? "NULL")));
    const table = make("table", { id: "rows" }, row("th", parse.columns), ...parse.rows.map((cells) => row("td", cells)));
    const count = `${parse.rows.length} row${parse.rows.length === 1 ? "" : "s"}`;
    add("Answer", make("div", { class: "scroll" }, table), make("p", { class: "note" }, count));
  }
}

// A 20-digit id would lose its last digits as a number.
function exactly(_, value, context) {
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? context?.source ?? value : value;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { question, table } = form.elements, number = ++asked;
  const request = { questions: [question.value], answer: "answers" in form.dataset, table: table && readTable(table.value) };
  let body;
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch("parse", { method: "POST", headers, body: JSON.stringify(request) });
    body = JSON.parse(await response.text(), exactly);
  } catch {
    body = { detail: "The server did not answer." };
  }
  if (number !== asked) return; // A later question has overtaken this one.
  result.replaceChildren();
  if (body.parses) show(body.parses[0]);
  else result.append(make("p", { class: "error" }, body.detail));
});
