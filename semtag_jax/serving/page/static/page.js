const form = byId("ask");
let shownAbout = "";
let latestQuestion = 0;

function showEntries(section, entries) {
  const member = ({ name, type, required }) => make(
    "li", type || required ? {} : { class: "bare" }, make("code", {}, name), " ",
    make("span", { class: "note" }, [type, required && "required"].filter(Boolean).join(", ")),
  );
  const entry = ({ name, description, members }) => make(
    "details", entries.length <= 3 ? { open: "" } : {},
    make("summary", {}, make("code", {}, name), description && make("span", { class: "note" }, description)),
    members.length ? make("ul", {}, ...members.map(member)) : make("p", { class: "note" }, "No arguments"),
  );
  section.hidden = entries.length === 0;
  section.querySelector(".count").textContent = entries.length;
  section.querySelector(".entries").replaceChildren(...entries.map(entry));
}

function showAbout(about) {
  document.title = `${about.name} · semtag`;
  byId("name").textContent = about.name;
  byId("kind").textContent = `${about.family} parser · ${about.notation} · id ${about.id}`;
  byId("table-field").hidden = byId("table").disabled = !about.needs_table;
  byId("examples").replaceChildren(...about.examples.map(({ question, table }) => button(question, () => {
    byId("question").value = question;
    if (table) byId("table").value = writeTable(table);
    form.requestSubmit();
  }, { dir: "auto" })));
  showEntries(byId("tools"), about.tools);
  showEntries(byId("tables"), about.tables);
  corrections.parserId = about.id;
  showCorrections();
}

// The server may have been restarted, with another parser or database, since it was last asked.
async function currentAbout() {
  const about = await request("about");
  if (JSON.stringify(about) !== shownAbout) showAbout(about);
  shownAbout = JSON.stringify(about);
  return about;
}

async function ask() {
  const number = ++latestQuestion, result = byId("result");
  const asked = { question: byId("question").value, now: byId("now").value.trim() };
  result.replaceChildren(make("p", { class: "waiting", role: "status" }, "Parsing…"));
  try {
    const about = await currentAbout();
    if (about.needs_table) asked.table = readTable(byId("table").value);
    if (asked.table?.header.length === 0) throw new Error("This parser answers questions about a table. Paste one above.");
    const answer = await request("ask", asked);

    async function keep(meaning) {
      if ((await currentAbout()).id !== about.id) throw new Error("the server now has another parser. Ask again.");
      const correction = await request("check", { ...asked, meaning, asked_at: answer.asked_at });
      corrections.write([...corrections.without(correction), correction]);
      return correction;
    }

    if (number === latestQuestion) showAnswer(asked.question, answer, about, keep);
  } catch (error) {
    if (number === latestQuestion) result.replaceChildren(notice("error", error.message));
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
addEventListener("focus", () => currentAbout().catch(() => {})); // The next question reports a failure.
currentAbout().catch((error) => byId("result").replaceChildren(notice("error", error.message)));
