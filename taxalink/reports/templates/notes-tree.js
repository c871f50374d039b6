// The tree of taxa: one tab stop, whose rows the arrow keys walk.
const below = new Map([[null, []], ...Object.keys(taxa).map((id) => [id, []])]);
for (const [id, taxon] of Object.entries(taxa)) {
  taxon.keys = [taxon.name, ...taxon.words].map(fold);
  for (const parent of taxon.parents.length ? taxon.parents : [null]) below.get(parent).push(id);
}
const expanded = new Map();
// A species may stand under two genera, so a row is known by its path.
let currentPath = null;

function reveal(id) {
  for (const parent of taxa[id].parents) {
    expanded.set(parent, true);
    reveal(parent);
  }
}

// What a search such as "SARM" or "KPC" stands for: a taxon, and filters.
function strainOf(state) {
  const key = (fold(state.taxonSearch).match(/\p{L}+|\d+/gu) ?? []).join(" ");
  return Object.hasOwn(data.strains, key) && data.strains[key].taxon in taxa ? data.strains[key] : null;
}

function drawTree(state, counts) {
  const count = (id) => counts.get(id) ?? 0;
  const inOrder = (ids) =>
    ids.sort((a, b) => taxa[a].people - taxa[b].people || count(b) - count(a) || taxa[a].name.localeCompare(taxa[b].name));
  const isShown = (id) => count(id) > 0 || id === state.taxon || below.get(id).some(isShown);
  const query = fold(state.taxonSearch);
  const strain = strainOf(state);
  const match = (id) => taxa[id].keys.findIndex((key) => ` ${key}`.includes(` ${query}`));

  function rows(id, above, alone) {
    const [path, children] = [[...above, id], inOrder(below.get(id).filter(isShown))];
    const open = expanded.get(id) ?? (!query && above.length > 0 && alone);
    const word = query && taxa[id].words[match(id) - 1];
    const found = strain && !above.length ? `choose it for “${state.taxonSearch}”` : word && `includes “${word}”`;
    const hint = found || (taxa[id].people && "counts people");
    const row = element(
      "div",
      { role: "treeitem", tabIndex: -1, ariaLevel: path.length, ariaSelected: id === state.taxon },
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
  const matches = (id) => match(id) >= 0;
  const isInOpenMatch = (id) =>
    taxa[id].parents.some((parent) => expanded.get(parent) && (matches(parent) || isInOpenMatch(parent)));
  const searched = () => Object.keys(taxa).filter((id) => matches(id) && !(isShown(id) && isInOpenMatch(id)));
  const roots = strain ? [strain.taxon] : query ? searched() : below.get(null).filter(isShown);
  const drawn = inOrder(roots).flatMap((id) => rows(id, [], false));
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
