// The notes with their mentions marked, and the details of one.
const mentionsOf = new WeakMap();
const inWords = (value) => value.replaceAll("_", " ");

// What is written after a mention, so that it does not depend on colour.
function tags(mention) {
  const { own, label, assertion, status } = kinds[mention[KIND]];
  if (label === "HUMAN") return [];
  const doubt = { uncertain: "?", unknown: "context not read" }[assertion[0]];
  return [own && label, doubt, status[0] !== "present" && inWords(status[0])].filter(Boolean);
}

function mark(piece, over, ending, listed) {
  const kind = kinds[(over.find((mention) => listed.includes(mention)) ?? over[0])[KIND]];
  const node = element("mark", { className: kind.label === "HUMAN" ? "human" : kind.assertion[0] }, piece);
  node.classList.toggle("own", over.some((mention) => kinds[mention[KIND]].own));
  node.classList.toggle("listed", over.some((mention) => listed.includes(mention)));
  node.tabIndex = node.matches(".listed") ? 0 : -1;
  const written = [...new Set(ending.flatMap(tags))].join(" · ");
  if (written) node.dataset.tags = written;
  mentionsOf.set(node, over);
  return node;
}

// A table scrolls sideways by itself if it is wider than the screen.
function block([kind, rows], marked) {
  if (kind === "prose") return element("p", {}, marked(rows[0][0]));
  if (kind === "aligned") return element("pre", {}, marked(rows[0][0]));
  const table = element("table", {});
  for (const row of rows) table.append(element("tr", {}, ...row.map((cell) => element("td", {}, marked(cell)))));
  return element("div", { className: "cells" }, table);
}

function article(note, listed = []) {
  const flags = new Set(note.mentions.flatMap((mention) => kinds[mention[KIND]].impact));
  const heading = element("h2", { tabIndex: -1 }, note.name);
  heading.append(...[...flags].map((axis) => element("span", { className: "flag" }, axis)));
  function marked(pieces) {
    const nodes = new DocumentFragment();
    for (const [piece, ...numbers] of pieces) {
      const [over, ending] = numbers.map((some) => some.map((number) => note.mentions[number]));
      nodes.append(over.length ? mark(piece, over, ending, listed) : piece);
    }
    return nodes;
  }
  const text = element("div", { lang: note.language }, ...note.blocks.map((each) => block(each, marked)));
  if (!listed.length) text.querySelector("mark")?.setAttribute("tabindex", 0);
  const kept = note.kept.map((pair) => pair.join(": ")).join(" · ");
  return element("article", {}, heading, element("div", { className: "quiet" }, kept), text);
}

function details(mention) {
  const { text, code } = names[mention[NAME]];
  const taxon = data.codes[code];
  const facts = [
    ...(taxon ? [["taxon", `${taxon.name} (${code})`]] : []),
    ...data.facts[mention[FACTS]],
    ...(taxon?.lineages ?? []).map((lineage) => ["lineage", lineage]),
  ];
  return element(
    "section",
    {},
    element("b", { lang: data.language }, text),
    element("span", { className: "quiet" }, ` ${kinds[mention[KIND]].label}`),
    element("dl", {}, ...facts.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)])),
  );
}

// Without a mark, it closes the panel.
function showDetails(node) {
  document.querySelector("mark[aria-describedby]")?.removeAttribute("aria-describedby");
  byId("detail").replaceChildren(...(mentionsOf.get(node) ?? []).map(details));
  byId("panel").hidden = !node;
  node?.setAttribute("aria-describedby", "detail");
}

function listenToList() {
  const list = byId("notes");
  function step(from, by) {
    const marks = [...list.querySelectorAll("mark")];
    marks[marks.indexOf(from) + by]?.focus();
  }
  list.onkeydown = onKeys((node) => ({ ArrowRight: () => step(node, 1), ArrowLeft: () => step(node, -1) }));
  document.addEventListener("focusin", ({ target }) => {
    if (mentionsOf.has(target)) {
      if (target.matches(":focus-visible")) showDetails(target);
    } else if (!byId("panel").contains(target)) showDetails();
  });
  // A pointer waits for the click, or the panel could open under it and take that click.
  list.onclick = ({ target }) => {
    if (!mentionsOf.has(target)) return;
    showDetails(target);
    target.scrollIntoView({ block: "nearest" });
  };
  byId("close").onclick = () => {
    document.querySelector("mark[aria-describedby]").focus({ preventScroll: true });
    showDetails();
  };
  document.addEventListener("keydown", ({ key }) => key === "Escape" && showDetails());
}
