const PAGE = 25;
const [search, group, found, more] = ["search", "group", "found", "more"].map((id) =>
  document.getElementById(id),
);
const mistakes = Array.from(document.querySelectorAll(".mistake"), (element) => ({
  element,
  text: element.textContent.toLowerCase(),
}));
let limit = PAGE;

function show(count) {
  limit = count;
  const terms = search.value.toLowerCase().split(/\s+/);
  let matches = 0;
  for (const { element, text } of mistakes) {
    const inGroup = !group.value || group.value === element.dataset.group;
    const match = inGroup && terms.every((term) => text.includes(term));
    matches += match;
    element.hidden = !match || matches > limit;
  }
  found.value = `${matches.toLocaleString("en")} found`;
  more.hidden = matches <= limit;
}

if (search) {
  search.oninput = group.onchange = () => show(PAGE);
  more.onclick = () => show(limit + 4 * PAGE);
  show(PAGE);
}
