"use strict";
const byId = (id) => document.getElementById(id);
const { notes, codes, taxa, axes, language, labels, attributes } = JSON.parse(byId("data").textContent);
const AT_A_TIME = 25;
let chosen = null;
let matching = [];

// Strings become text nodes, so nothing from a note is ever parsed as HTML.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const taxaOf = (mention) => codes[mention.code]?.paths.flat() ?? [];
const isOwn = (mention) => labels.includes(mention.label);

function counted(note) {
  const axis = byId("axis").value;
  const label = byId("label").value;
  return note.mentions.filter(
    (mention) =>
      (label ? mention.label === label : mention.code && mention.label !== "HUMAN") &&
      (axis
        ? mention.impact.includes(axis)
        : byId("negated").checked || mention.assertion !== "negated"),
  );
}

function describe(mention) {
  const { name, paths } = codes[mention.code] ?? { paths: [] };
  const confidence = mention.confidence && `confidence ${mention.confidence}`;
  const cue = mention.cue && `by "${mention.cue}"`;
  const own = attributes
    .filter((key) => `${mention[key] ?? ""}`)
    .map((key) => `${key}: ${mention[key]}`);
  const facts = [confidence, mention.assertion, cue, ...mention.impact, ...own].filter(Boolean);
  const meaning = [isOwn(mention) && mention.label, mention.code && `${name} (${mention.code})`];
  const lineages = paths.map((path) => path.map((id) => taxa[id].name).join(" > "));
  const first = `${mention.text}: ${meaning.filter(Boolean).join(", ")}`;
  return [first, facts.join(", "), ...lineages].join("\n");
}

function article(note) {
  const flags = axes.filter((axis) => note.mentions.some((m) => m.impact.includes(axis)));
  const heading = element("h2", {}, note.name);
  heading.append(...flags.map((axis) => element("span", { className: "flag" }, axis)));
  const text = element("p", { lang: language });
  for (const [at, [piece, numbers]] of note.pieces.entries()) {
    const over = numbers.map((number) => note.mentions[number]);
    if (!over.length) {
      text.append(piece);
      continue;
    }
    const title = over.map(describe).join("\n\n");
    const mark = element("mark", { title, tabIndex: 0 }, piece);
    mark.className = over[0].label === "HUMAN" ? "human" : (over[0].assertion ?? "");
    mark.classList.toggle("own", over.some(isOwn));
    const ending = over.filter((_, n) => !note.pieces[at + 1]?.[1].includes(numbers[n]));
    if (ending.some(isOwn)) mark.dataset.label = ending.find(isOwn).label;
    mark.classList.toggle("chosen", over.some((mention) => taxaOf(mention).includes(chosen)));
    mark.onfocus = () => (byId("detail").textContent = title);
    mark.onblur = () => (byId("detail").textContent = "");
    text.append(mark);
  }
  const kept = element("div", { className: "quiet" }, note.metadata.join(" · "));
  return element("article", {}, heading, kept, text);
}

function showMore() {
  const shown = byId("notes").children.length;
  byId("notes").append(...matching.slice(shown, shown + AT_A_TIME).map(article));
  byId("more").hidden = shown + AT_A_TIME >= matching.length;
}

function showNotes() {
  const all = !chosen && !byId("axis").value && !byId("label").value;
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
byId("label").append(...labels.map((label) => element("option", {}, label)));
byId("label").parentElement.hidden = !labels.length;
byId("axis").onchange = byId("label").onchange = byId("negated").onchange = showTree;
byId("more").onclick = showMore;
showTree();
