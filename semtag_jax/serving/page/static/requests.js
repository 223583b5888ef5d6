const PATIENCE_SECONDS = 30;

// Returns the server's JSON, or throws an error whose message is for the person to read.
async function request(path, body) {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), PATIENCE_SECONDS * 1000);
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response, text;
  try {
    response = await fetch(`page/${path}`, { ...post, cache: "no-store", signal: controller.signal });
    text = await response.text();
  } catch {
    const isLate = controller.signal.aborted;
    throw new Error(isLate ? `The server gave no answer in ${PATIENCE_SECONDS} seconds.` : "The server cannot be reached. Is it running?");
  } finally {
    clearTimeout(timer);
  }
  if (response.ok) return JSON.parse(text, exactly);
  if (response.status === 413) throw new Error("The question or its table is too long to send.");
  const isExplained = response.headers.get("Content-Type") === "application/json";
  throw new Error(isExplained ? JSON.parse(text).detail : `The server failed, with status ${response.status}. See its log.`);
}

// A 20-digit id would lose its last digits as a number.
function exactly(_, value, context) {
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? context?.source ?? value : value;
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

function writeTable(rows) {
  const written = (cell) => (/[\t;,"\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  return rows.map((cells) => cells.map((cell) => written(String(cell ?? ""))).join("\t")).join("\n");
}
