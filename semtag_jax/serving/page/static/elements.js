// Text from users and databases enters the page only as text nodes and attribute values.
const SVG = "http://www.w3.org/2000/svg";

const byId = (id) => document.getElementById(id);

// A child that is false, null or "" is left out.
function make(tag, attributes, ...children) {
  const drawn = ["svg", "path", "text"].includes(tag);
  const node = drawn ? document.createElementNS(SVG, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}

function button(text, action, attributes = {}) {
  const node = make("button", { type: "button", ...attributes }, text);
  node.addEventListener("click", action);
  return node;
}

// Lets a meaning's lines break after a bracket or a comma, and never within a date.
function wrappable(text) {
  const breakable = (part) => part.split(/(?<=[(,])/).flatMap((run) => (/[(,]$/.test(run) ? [run, make("wbr", {})] : [run]));
  return text.split(/(\d{4}-\d\d-\d\d)/).flatMap((part, index) => (index % 2 ? [make("span", { class: "whole" }, part)] : breakable(part)));
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

// The server's messages are clauses. One that opens with a name, such as a tool's, keeps its case.
function sentence(message) {
  const capitalised = message.replace(/^(the|there|this|a|no|put|training|decoding) /, (word) => word[0].toUpperCase() + word.slice(1));
  return /[.?]$/.test(message) ? capitalised : `${capitalised}.`;
}

function notice(kind, message) {
  return make("p", { class: kind }, sentence(message));
}
