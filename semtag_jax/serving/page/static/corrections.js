// The corrections of one parser, in the browser's storage. The server only checks them.
const corrections = {
  parserId: null,
  unstored: new Map(), // By parser, for as long as the browser refuses to store them.

  get storageKey() {
    return `semtag-corrections-${this.parserId}`;
  },

  // Another tab may have changed them, so they are read anew each time.
  read() {
    try {
      return this.unstored.get(this.parserId) ?? JSON.parse(localStorage.getItem(this.storageKey)) ?? [];
    } catch {
      return [];
    }
  },

  write(all) {
    try {
      localStorage.setItem(this.storageKey, JSON.stringify(all));
      this.unstored.delete(this.parserId);
    } catch {
      this.unstored.set(this.parserId, all);
    }
    showCorrections();
  },

  without(correction) {
    return this.read().filter((other) => other.key !== correction.key);
  },
};

function showCorrections() {
  const all = corrections.read();
  const item = (correction) => make(
    "li", {},
    make("div", {}, make("p", { dir: "auto" }, correction.question), make("code", {}, ...wrappable(correction.meaning))),
    button("×", () => corrections.write(corrections.without(correction)), { class: "quiet", title: "Remove", "aria-label": `Remove: ${correction.question}` }),
  );
  byId("kept").replaceChildren(...all.map(item).reverse());
  byId("kept-count").textContent = all.length || "";
  byId("none-kept").hidden = all.length > 0;
  byId("some-kept").hidden = all.length === 0;
  byId("unstored").hidden = !corrections.unstored.has(corrections.parserId);
  byId("download-tables").hidden = !all.some((correction) => correction.table_line);
  // A button has its tick only while its correction is among them.
  for (const node of document.querySelectorAll("[data-line]")) {
    node.setAttribute("aria-pressed", all.some((correction) => correction.line === node.dataset.line));
  }
}

function download(name, lines) {
  const text = [...new Set(lines)].map((line) => `${line}\n`).join("");
  const address = URL.createObjectURL(new Blob([text], { type: "application/jsonl" }));
  make("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

byId("download").addEventListener("click", () => download("corrections.jsonl", corrections.read().map((c) => c.line)));
byId("download-tables").addEventListener("click", () => download("corrections.tables.jsonl", corrections.read().map((c) => c.table_line)));
byId("clear").addEventListener("click", () => {
  if (confirm(`Remove ${counted(corrections.read().length, "correction")} from this browser?`)) corrections.write([]);
});
addEventListener("storage", showCorrections);
