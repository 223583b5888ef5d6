const COLOURS = 6;

function confidence(value) {
  const shown = value < 0.005 ? "<0.01" : value.toFixed(2);
  return make("span", { class: "confidence", title: "Confidence: the probability of being right" }, make("meter", { value, "aria-label": "Confidence" }), make("span", {}, shown));
}

// Offsets count code points, and a mark may lie inside another.
function marked(letters, marks, start, end, colour) {
  const parts = [];
  while (marks.length && marks[0].start < end) {
    const mark = marks.shift();
    if (mark.start < start) continue;
    const inside = marked(letters, marks, mark.start, mark.end, colour);
    parts.push(letters.slice(start, mark.start).join(""), make("mark", { "data-label": mark.label, class: colour(mark.label) }, make("span", {}, ...inside)));
    start = mark.end;
  }
  return [...parts, letters.slice(start, end).join("")];
}

// Returns the question and its meaning, in which the words and the part that they gave share a colour.
function highlighted(question, { marks, pieces }) {
  const labels = [...new Set(marks.map((mark) => mark.label))];
  const colour = (label) => `colour-${labels.indexOf(label) % COLOURS}`;
  const letters = [...question];
  const piece = ([text, label]) => make(label === null ? "span" : "mark", label === null ? {} : { class: colour(label), title: label }, ...wrappable(text));
  return [
    make("p", { id: "marked", dir: "auto" }, ...marked(letters, [...marks], 0, letters.length, colour)),
    make("pre", { id: "meaning" }, ...pieces.map(piece)),
  ];
}

// Returns the buttons that keep or edit a meaning. `keep` returns the correction, or throws.
function choices(meaning, keep, { noCall = null, keeping = "This is right" } = {}) {
  const problem = make("div", { role: "alert" });
  const text = make("textarea", { rows: 4, spellcheck: "false", autocapitalize: "off", "aria-label": "The right meaning" }, meaning);
  const keeper = (label, chosen) => {
    const node = button(label, async () => {
      problem.replaceChildren();
      try {
        node.dataset.line = (await keep(chosen())).line;
        showCorrections();
      } catch (error) {
        problem.append(notice("error", `Not kept: ${error.message}`));
        edit(chosen());
      }
    }, { class: "keep" });
    return node;
  };
  const keepEdited = keeper("Keep", () => text.value);
  const editor = make("div", { class: "editor", hidden: "" }, text, make("div", { class: "buttons" }, keepEdited, button("Close", () => open(false))));
  const buttons = make(
    "div", { class: "buttons" },
    keeping && keeper(keeping, () => meaning),
    button("Edit", () => edit(text.value)),
    noCall && noCall !== meaning && keeper("Should be no call", () => noCall),
  );

  function open(isOpen) {
    editor.hidden = !isOpen;
    buttons.hidden = isOpen;
    if (!isOpen) problem.replaceChildren();
    (isOpen ? text : buttons.firstChild).focus();
  }

  function edit(value) {
    text.value = value;
    open(true);
  }

  text.addEventListener("input", () => {
    delete keepEdited.dataset.line;
    keepEdited.removeAttribute("aria-pressed");
  });
  text.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) keepEdited.click();
  });
  return make("div", { class: "choices" }, buttons, editor, problem);
}

function verdict(question, answer, about, keep) {
  const { parse } = answer;
  const isDeclined = Boolean(parse.objection);
  const isNoCall = parse.guess === about.no_call;
  const [words, meaning] = highlighted(question, answer);
  const title = isDeclined ? "Declined" : !parse.valid ? "Not valid" : isNoCall ? "No call" : "Answered";
  const missing = parse.missing.flatMap((name) => [" ", make("code", {}, name)]);
  const keeping = parse.valid && missing.length === 0 && (isDeclined ? "The guess is right" : "This is right");
  return make(
    "section", { id: "verdict", class: `card ${isDeclined || !parse.valid ? "declined" : "answered"}` },
    make("header", {}, make("h2", {}, title), !isDeclined && confidence(parse.confidence)),
    isDeclined && make("p", { id: "reason" }, sentence(parse.objection)),
    missing.length > 0 && make("p", { id: "missing" }, "Missing:", ...missing),
    words,
    isDeclined && parse.guess && make("header", {}, make("h3", {}, "Best guess, which is not given out"), confidence(parse.confidence)),
    parse.guess && meaning,
    parse.error && !isDeclined && notice("error", parse.error),
    ...(isDeclined ? [] : parse.warnings).map((warning) => notice("warning", warning)),
    choices(parse.meaning || parse.guess, keep, { noCall: about.no_call, keeping }),
  );
}

function rows({ columns, rows }) {
  const cell = (value) => make("td", value === null ? { class: "note" } : {}, String(value ?? "NULL"));
  const head = make("tr", {}, ...columns.map((name) => make("th", {}, name)));
  const table = make("table", { id: "rows" }, head, ...rows.map((cells) => make("tr", {}, ...cells.map(cell))));
  return make("section", {}, make("h2", {}, counted(rows.length, "row")), make("div", { class: "scroll", tabindex: 0 }, table));
}

function alternatives(others, keep) {
  const item = (other) => make(
    "li", {},
    make("pre", {}, ...other.pieces.map(([text, differs]) => make(differs ? "b" : "span", {}, ...wrappable(text)))),
    confidence(other.confidence),
    choices(other.meaning, keep),
  );
  const list = others.length ? make("ol", { id: "alternatives" }, ...others.map(item)) : make("p", { class: "note" }, "The search found no other valid meaning.");
  return make("section", {}, make("h2", {}, "Alternatives"), list);
}

// Each rule comes before those that fill its gaps, and so is within the earlier ones that reach it.
function derivation({ derivation: rules, words }) {
  const root = make("ol", { id: "derivation" });
  const open = [{ end: Infinity, list: root }];
  for (const { rule, start, end } of rules) {
    while (open.at(-1).end <= start) open.pop();
    const list = make("ol", {});
    const covered = make("bdi", { class: "note" }, words.slice(start, end).join(" "));
    open.at(-1).list.append(make("li", {}, make("code", {}, rule), " ", covered, list));
    open.push({ end, list });
  }
  return make("section", {}, make("h2", {}, "Derivation"), make("div", { class: "scroll", tabindex: 0 }, root));
}

function showTags(parse, parent) {
  const words = make("div", { id: "words" }, ...parse.words.map((word, place) => {
    const unknown = parse.unknown_words.includes(word) ? { class: "unknown", title: "Training never saw this word" } : {};
    return make("div", {}, make("span", unknown, word), make("code", {}, parse.tags[place]));
  }));
  const title = make("summary", {}, parse.arcs.length ? "Tags and arcs" : "Tags");
  const details = make("details", parse.arcs.length ? { open: "" } : {}, title, make("div", { class: "scroll", tabindex: 0 }, words));
  parent.append(make("section", {}, details));
  if (parse.arcs.length) drawArcs(parse.arcs, words);
}

function showAnswer(question, answer, about, keep) {
  const { parse } = answer, result = byId("result");
  if (!parse.words.length) return result.replaceChildren(notice("error", parse.error));
  result.replaceChildren(verdict(question, answer, about, keep));
  if (parse.rows) result.append(rows(parse));
  if (parse.derivation.length) result.append(derivation(parse));
  if (parse.arcs.length) showTags(parse, result);
  result.append(alternatives(answer.alternatives, keep));
  if (!parse.arcs.length) showTags(parse, result);
}
