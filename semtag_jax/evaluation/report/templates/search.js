const PAGE = 10;
const [search, group, found] = ["search", "group", "found"].map((id) =>
  document.getElementById(id),
);
const listings = Array.from(document.querySelectorAll(".listing"), (element) => ({
  items: Array.from(element.querySelectorAll("article"), (item) => ({
    item,
    text: item.textContent.toLowerCase(),
  })),
  more: element.querySelector("button"),
  isSearched: Boolean(element.closest("#errors")),
  limit: PAGE,
}));

// Shows the first items of a listing that match the controls, and returns how many match.
function show({ items, more, isSearched, limit }) {
  const terms = isSearched ? search.value.toLowerCase().split(/\s+/) : [];
  let matches = 0;
  for (const { item, text } of items) {
    const inGroup = !isSearched || !group.value || group.value === item.dataset.group;
    const match = inGroup && terms.every((term) => text.includes(term));
    matches += match;
    item.hidden = !match || matches > limit;
  }
  more.hidden = matches <= limit;
  return matches;
}

// Browsers restore controls at different times, so the page keeps them in its history itself.
function remember() {
  history.replaceState({ search: search.value, group: group.value }, "");
}

function filter() {
  let matches = 0;
  for (const listing of listings.filter(({ isSearched }) => isSearched)) {
    listing.limit = PAGE;
    matches += show(listing);
  }
  found.value = `${matches.toLocaleString("en")} found`;
  remember();
}

for (const listing of listings) {
  listing.more.onclick = () => {
    listing.limit += 10 * PAGE;
    show(listing);
  };
  show(listing);
}

if (search) {
  search.value = history.state?.search ?? "";
  group.value = history.state?.group ?? "";
  search.oninput = group.onchange = filter;
  window.onhashchange = remember;
  // A link into the errors shows those that it counts, whatever the controls held.
  for (const link of document.querySelectorAll("a[href^='#']")) {
    if (!["#errors", "#wrong", "#declined"].includes(link.hash)) continue;
    link.onclick = () => {
      search.value = link.dataset.search ?? "";
      group.value = "";
      filter();
    };
  }
  filter();
}
