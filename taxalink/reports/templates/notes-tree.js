// The tree of taxa: one tab stop, whose rows the arrow keys walk.
const below = new Map([[null, []], ...Object.keys(taxa).map((id) => [id, []])]);
for (const [id, taxon] of Object.entries(taxa)) {
  taxon.keys = [taxon.name, ...taxon.words].map(keyOf);
  if (taxon.parents) for (const parent of taxon.parents.length ? taxon.parents : [null]) below.get(parent).push(id);
  taxon.parents ??= [];
}
const strains = new Map(Object.entries(data.strains));
const calledExactly = new Map(Object.keys(taxa).flatMap((id) => [id, ...taxa[id].called].map((key) => [key, id])));
const BACTERIA = "2";
const expanded = new Map();
// A species may stand under two genera, so a row is known by its path.
let currentPath = null;

function reveal(id) {
  for (const parent of taxa[id].parents) {
    expanded.set(parent, true);
    reveal(parent);
  }
}

// What a search stands for: the words of a taxon's name, the taxon that `find --under` takes them
// for, and the filters of a strain. "SARM" is a strain, and so is "Klebsiella BLEE".
function taxonQuery(typed) {
  const key = keyOf(typed);
  if (strains.has(key)) return { words: "", exact: strains.get(key).taxon, strain: strains.get(key).asked };
  const parts = calledExactly.has(key) ? [] : key.split(" ");
  for (let cut = 1; cut < parts.length; cut++) {
    const halves = [parts.slice(0, cut).join(" "), parts.slice(cut).join(" ")];
    for (const [words, mechanism] of [halves, [...halves].reverse()]) {
      const { taxon, asked } = strains.get(mechanism) ?? {};
      if (taxon === BACTERIA && !strains.has(words)) return { words, exact: calledExactly.get(words), strain: asked };
    }
  }
  return { words: key, exact: calledExactly.get(key), strain: null };
}

const isChosen = (state, id) =>
  id === state.taxon && JSON.stringify(state.strain) === JSON.stringify(taxonQuery(state.taxonSearch).strain);

function drawTree(state, counts) {
  const count = (id) => counts.get(id) ?? 0;
  const inOrder = (ids) =>
    ids.sort((a, b) => taxa[a].people - taxa[b].people || count(b) - count(a) || taxa[a].name.localeCompare(taxa[b].name));
  const isShown = (id) => count(id) > 0 || id === state.taxon || below.get(id).some(isShown);
  const query = fold(state.taxonSearch);
  const { words, exact, strain } = taxonQuery(query);
  // Each word may be cut short, as in "E. coli". The words hold only letters and digits.
  const begun = new RegExp(`(?:^| )${words.replaceAll(" ", "\\p{L}* ")}`, "u");
  const match = (id) => (words ? taxa[id].keys.findIndex((key) => begun.test(key)) : -1);
  const otherName = (id) => words.length > 2 && taxa[id].called.find((key) => key.startsWith(words));

  function whyFound(id) {
    if (strain) return `with ${strainInWords(strain)}`;
    if (match(id) >= 0) return match(id) > 0 && `includes “${taxa[id].words[match(id) - 1]}”`;
    return otherName(id) && `for “${id === exact ? words : otherName(id)}”`;
  }

  function rows(id, above, alone) {
    const [path, children] = [[...above, id], inOrder(below.get(id).filter(isShown))];
    const open = expanded.get(id) ?? (!query && above.length > 0 && alone);
    const hint = whyFound(id) || (taxa[id].people && "counts people");
    const row = element(
      "div",
      { role: "treeitem", tabIndex: -1, ariaLevel: path.length, ariaSelected: isChosen(state, id) },
      element("span", { className: "toggle" }),
      element("span", { className: "name" }, taxa[id].name, ...(hint ? [element("small", {}, hint)] : [])),
      element("span", { className: "count" }, count(id)),
    );
    Object.assign(row.dataset, { taxon: id, path: path.join() });
    row.style.setProperty("--depth", above.length);
    if (children.length) row.ariaExpanded = open;
    return [row, ...(open ? children.flatMap((child) => rows(child, path, children.length === 1)) : [])];
  }

  // A match that an open match already shows is not repeated.
  const matches = (id) => id === exact || match(id) >= 0 || otherName(id);
  const isInOpenMatch = (id) =>
    taxa[id].parents.some((parent) => expanded.get(parent) && (matches(parent) || isInOpenMatch(parent)));
  const searched = () => Object.keys(taxa).filter((id) => id !== exact && matches(id) && !(isShown(id) && isInOpenMatch(id)));
  const roots = inOrder(query ? searched() : below.get(null).filter(isShown));
  const drawn = [...(exact ? [exact] : []), ...roots].flatMap((id) => rows(id, [], false));
  const hadFocus = byId("tree").contains(document.activeElement);
  byId("tree").replaceChildren(...drawn);
  byId("tree-title").textContent = drawn.length ? "Notes by taxon" : "No taxon matches.";
  const stop =
    drawn.find((row) => row.dataset.path === currentPath) ?? drawn.find((row) => row.ariaSelected === "true") ?? drawn[0];
  if (stop) stop.tabIndex = 0;
  if (hadFocus) stop?.focus({ preventScroll: true });
}

function listenToTree(choose, redraw) {
  const tree = byId("tree");
  function toggle(row) {
    expanded.set(row.dataset.taxon, row.ariaExpanded === "false");
    redraw();
  }
  tree.addEventListener("focusin", ({ target }) => {
    if (target === tree) return;
    for (const row of tree.children) row.tabIndex = row === target ? 0 : -1;
    currentPath = target.dataset.path;
  });
  tree.onclick = ({ target }) => {
    const row = target.closest("[role=treeitem]");
    if (row?.ariaExpanded && target.matches(".toggle")) toggle(row);
    else if (row) choose(row.dataset.taxon);
  };
  tree.onkeydown = onKeys((row) => ({
    ArrowDown: () => row.nextSibling?.focus(),
    ArrowUp: () => row.previousSibling?.focus(),
    ArrowRight: () => (row.ariaExpanded === "false" ? toggle(row) : row.ariaExpanded && row.nextSibling.focus()),
    ArrowLeft: () =>
      row.ariaExpanded === "true"
        ? toggle(row)
        : [...tree.children].find((other) => `${other.dataset.path},${row.dataset.taxon}` === row.dataset.path)?.focus(),
    Home: () => tree.firstChild.focus(),
    End: () => tree.lastChild.focus(),
    Enter: () => choose(row.dataset.taxon),
    " ": () => choose(row.dataset.taxon),
  }));
}
