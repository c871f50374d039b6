// One state draws the controls and the list. It is kept in the history's entry, and never in the
// address, since a search may be a patient's name.
const AT_A_TIME = 25;
const START = { taxon: null, strain: null, asked: {}, label: "", taxonSearch: "", noteSearch: "", withHidden: false, shown: AT_A_TIME, since: "", until: "", step: "month", split: "" };
const CURVE = byId("curve") ? ["since", "until", "step", "split"] : [];
const SEARCHES = { taxonSearch: byId("taxon-search"), noteSearch: byId("note-search") };
const boxes = [...document.querySelectorAll("#filters input")];
let state, answer;

function byId(id) {
  return document.getElementById(id);
}

// Strings become text nodes, so nothing from a note is ever parsed as HTML.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// With a modifier, a key stays the browser's: Alt and Left is Back.
function onKeys(actionsFor) {
  return (event) => {
    const action = actionsFor(event.target)[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    action();
  };
}

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const ticked = (facet) => boxes.filter((box) => box.name === facet && box.checked).map((box) => box.value);

function strainInWords({ resistance = [], enzymes = [], susceptible = [] }) {
  const kinds = [...resistance.map((kind) => `${kind} resistance`), ...susceptible.map((kind) => `no ${kind} resistance`)];
  return (enzymes.length ? enzymes : kinds).join(", ");
}

function drawControls() {
  const wanted = { ...defaultsOf(state), ...askedOf(state) };
  for (const box of boxes) box.checked = wanted[box.name]?.includes(box.value) ?? false;
  for (const [key, input] of Object.entries(SEARCHES)) if (input.value !== state[key]) input.value = state[key];
  for (const key of ["label", ...CURVE]) if (byId(key).value !== state[key]) byId(key).value = state[key];
  const inForce = [...boxes.filter((box) => box.checked).map((box) => inWords(box.value)), state.label];
  inForce.push(strainInWords({ ...state.strain, resistance: [] }));
  byId("in-force").textContent = inForce.filter(Boolean).join(", ");
  const resistant = state.strain ? ` with ${strainInWords(state.strain)}` : "";
  const within = state.taxon ? `, under ${taxa[state.taxon].name}${resistant}` : "";
  byId("count").textContent =
    `${answer.found.size} of ${counted(notes.length, "note")}, ${counted(answer.mentions, "mention")}${within}`;
  byId("export").disabled = !answer.mentions;
  const leftOut = [...answer.leftOut].sort((a, b) => b[1] - a[1]);
  const total = leftOut.reduce((sum, [, count]) => sum + count, 0);
  const reasons = leftOut.map(([reason, count]) => `${count} ${inWords(reason)}`).join(", ");
  byId("left-out").hidden = !total;
  byId("left-out").firstChild.textContent = `Mentions left out: ${total} (${reasons}).`;
  byId("unsaid").hidden = !answer.unsaid.size;
  byId("unsaid").textContent = [...answer.unsaid]
    .map(([facet, count]) => `Mentions left out because the note does not give their ${facet}: ${count}.`)
    .join(" ");
}

// Until mentions are filtered, the notes with none to list follow, so that every note can be read.
const hidesOthers = () => !state.withHidden && (state.taxon || state.label || state.since || state.until || boxes.some((box) => isAsked(state, box.name)));

// Say what became of the notes that a search names, so that an empty list never misleads.
function drawSearchNotice() {
  const searching = Boolean(fold(state.noteSearch));
  const hidden = searching && hidesOthers() ? answer.others.length : 0;
  const told = [
    searching && !answer.found.size && !answer.others.length && "No note has that name or value.",
    hidden && `The filters hide ${counted(hidden, "note")} that your search matches.`,
    answer.partial && `Only whole matches are shown, and not ${counted(answer.partial, "note")} with a longer value.`,
  ].filter(Boolean);
  byId("searched").hidden = !told.length;
  byId("searched").firstChild.textContent = told.join(" ");
  byId("show-hidden").hidden = !hidden;
}

function drawNotes() {
  const all = [...answer.found.keys(), ...(hidesOthers() ? [] : answer.others)];
  const drawn = byId("notes").querySelectorAll("article").length;
  for (const note of all.slice(drawn, state.shown)) {
    if (note === answer.others[0]) {
      byId("notes").append(element("h2", { id: "others", tabIndex: -1 }, `${counted(answer.others.length, "note")} with no listed mention`));
    }
    byId("notes").append(article(note, answer.found.get(note)));
  }
  byId("more").hidden = state.shown >= all.length;
}

function draw() {
  answer = search(state);
  drawControls();
  drawSearchNotice();
  if (CURVE.length) drawCurve(state, answer.history);
  drawTree(state, answer.counts);
  showDetails();
  byId("notes").replaceChildren();
  drawNotes();
}

// The letters typed into one box make one step of the history.
function change(changes, typedIn = null) {
  const record = typedIn && typedIn === state.typedIn ? "replaceState" : "pushState";
  state = { ...state, shown: AT_A_TIME, withHidden: false, ...changes, typedIn };
  history[record](state, "");
  draw();
}

// The file may have been written again since, without that taxon or label.
function restore() {
  state = { ...START, ...data.start, ...history.state };
  if (!(state.taxon in taxa)) state.taxon = state.strain = null;
  if (!kinds.some((kind) => kind.label === state.label)) state.label = "";
  if (state.taxon && !state.taxonSearch) reveal(state.taxon);
  draw();
}

for (const [key, input] of Object.entries(SEARCHES)) {
  input.oninput = () => {
    if (key === "taxonSearch") expanded.clear();
    if (state.taxon && !SEARCHES.taxonSearch.value) reveal(state.taxon);
    change({ [key]: input.value }, key);
  };
}
SEARCHES.taxonSearch.onkeydown = onKeys(() => ({
  ArrowDown: () => byId("tree").firstChild?.focus(),
  Enter: () => byId("tree").firstChild?.focus(),
}));
for (const box of boxes) {
  box.onchange = () =>
    change({
      asked: { ...state.asked, [box.name]: ticked(box.name) },
      strain: box.name === "resistance" ? null : state.strain,
    });
}
byId("show-hidden").onclick = () => {
  change({ withHidden: true });
  (byId("others") ?? byId("count")).focus();
};
for (const key of ["label", ...CURVE]) byId(key).onchange = () => change({ [key]: byId(key).value });
byId("clear").onclick = () => change(START);
byId("include").onclick = () => {
  const every = (facet) => boxes.filter((box) => box.name === facet).map((box) => box.value);
  const widened = Object.keys(defaultsOf(state)).map((facet) => [facet, every(facet)]);
  change({ asked: { ...state.asked, ...Object.fromEntries(widened) } });
  byId("count").focus();
};
byId("more").onclick = () => {
  const first = state.shown;
  state = { ...state, shown: first + AT_A_TIME };
  history.replaceState(state, "");
  drawNotes();
  byId("notes").querySelectorAll("article h2")[first].focus();
};
byId("export").onclick = () => {
  const href = URL.createObjectURL(new Blob([csvOf(state, answer)], { type: "text/csv" }));
  element("a", { href, download: "line-list.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
};
byId("skip").onclick = () => (byId("notes").querySelector("mark[tabindex='0']") ?? byId("count")).focus();
listenToTree(
  (taxon) => {
    // A strain's filters come and go with its taxon.
    const { strain } = taxonQuery(state.taxonSearch);
    change(isChosen(state, taxon) ? { taxon: null, strain: null } : { taxon, strain });
    if (byId("count").getBoundingClientRect().top < 0) scrollTo(0, 0);
  },
  () => drawTree(state, answer.counts),
);
listenToList();
addEventListener("popstate", restore);
byId("filters").open = getComputedStyle(document.body).display === "grid";
restore();
