"use strict";
const byId = (id) => document.getElementById(id);
const { notes, codes, taxa, axes } = JSON.parse(byId("data").textContent);
const AT_A_TIME = 25;
let chosen = null;
let matching = [];

// Strings become text nodes, so nothing from a note is ever parsed as HTML.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const taxaOf = (mention) => codes[mention.code].paths.flat();

function counted(note) {
  const axis = byId("axis").value;
  return note.mentions.filter(
    (mention) =>
      !mention.human &&
      (axis
        ? mention.impact.includes(axis)
        : byId("negated").checked || mention.assertion !== "negated"),
  );
}

function describe(mention) {
  const { name, paths } = codes[mention.code];
  const confidence = mention.confidence && `confidence ${mention.confidence}`;
  const cue = mention.cue && `by "${mention.cue}"`;
  const facts = [confidence, mention.assertion, cue, ...mention.impact].filter(Boolean);
  const lineages = paths.map((path) => path.map((id) => taxa[id].name).join(" > "));
  return [`${mention.text}: ${name} (${mention.code})`, facts.join(", "), ...lineages].join("\n");
}

function article(note) {
  const flags = axes.filter((axis) => note.mentions.some((m) => m.impact.includes(axis)));
  const heading = element("h2", {}, note.name);
  heading.append(...flags.map((axis) => element("span", { className: "flag" }, axis)));
  const text = element("p", { lang: "es" });
  for (const [piece, numbers] of note.pieces) {
    const over = numbers.map((number) => note.mentions[number]);
    if (!over.length) {
      text.append(piece);
      continue;
    }
    const title = over.map(describe).join("\n\n");
    const mark = element("mark", { title, tabIndex: 0 }, piece);
    mark.className = over[0].human ? "human" : (over[0].assertion ?? "");
    mark.classList.toggle("chosen", over.some((mention) => taxaOf(mention).includes(chosen)));
    mark.onfocus = () => (byId("detail").textContent = title);
    mark.onblur = () => (byId("detail").textContent = "");
    text.append(mark);
  }
  return element("article", {}, heading, text);
}

function showMore() {
  const shown = byId("notes").children.length;
  byId("notes").append(...matching.slice(shown, shown + AT_A_TIME).map(article));
  byId("more").hidden = shown + AT_A_TIME >= matching.length;
}

function showNotes() {
  const all = !chosen && !byId("axis").value;
  const fits = (mention) => !chosen || taxaOf(mention).includes(chosen);
  matching = notes.filter((note) => all || counted(note).some(fits));
  const within = chosen ? `, with ${taxa[chosen].name}` : "";
  byId("count").textContent = `${matching.length} of ${notes.length} notes${within}`;
  for (const button of byId("tree").querySelectorAll("button")) {
    button.ariaPressed = button.value === chosen;
  }
  byId("notes").replaceChildren();
  showMore();
}

function showTree() {
  const counts = new Map();
  for (const note of notes) {
    for (const id of new Set(counted(note).flatMap(taxaOf))) counts.set(id, (counts.get(id) ?? 0) + 1);
  }
  const below = new Map();
  for (const id of [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a))) {
    below.set(taxa[id].parent, [...(below.get(taxa[id].parent) ?? []), id]);
  }
  function branch(id) {
    const button = element("button", { value: id }, `${taxa[id].name} (${counts.get(id)})`);
    button.onclick = () => {
      chosen = chosen === id ? null : id;
      showNotes();
    };
    if (!below.has(id)) return element("div", {}, button);
    const open = !taxa[id].parent || below.get(id).length === 1;
    return element("details", { open }, element("summary", {}, button), ...below.get(id).map(branch));
  }
  byId("tree").replaceChildren(...(below.get(null) ?? []).map(branch));
  if (!counts.has(chosen)) chosen = null;
  showNotes();
}

byId("axis").append(...axes.map((axis) => element("option", {}, axis)));
byId("axis").onchange = byId("negated").onchange = showTree;
byId("more").onclick = showMore;
showTree();
