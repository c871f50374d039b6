// Which mentions a state lists. Python gave each one its values and its taxa; this intersects them.
const data = JSON.parse(document.getElementById("data").textContent);
const { notes, names, kinds, taxa } = data;

// A mention is a list of indexes into the data's tables, and the rest are those of its CSV row.
const [NAME, KIND, FACTS, CASE, ROW] = [0, 1, 2, 3, 4];

const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/\s+/g, " ").trim();
const keyOf = (text) => (fold(text).replaceAll("·", "").match(/\p{L}+|\d+/gu) ?? []).join(" ");

for (const note of notes) {
  note.fields = [["name", note.name], ...note.kept].map(([heading, value]) => ({
    heading: fold(heading),
    whole: fold(value),
    words: ` ${keyOf(value)}`,
  }));
}

// A whole value wins, so the ward "UCI" does not bring "UCI Pediátrica". Failing that, the search
// must begin at a word, so "Urología" never finds "Neurología". "ward: UCI" looks in one column.
function notesCalled(typed) {
  const [, before, after] = fold(typed).match(/^(.*?) ?: ?(.*)/) ?? [];
  const inColumn = notes.some(({ fields }) => fields.some(({ heading }) => heading === before));
  const query = inColumn ? after : fold(typed);
  if (!query) return { matched: notes, partial: 0 };
  const start = ` ${keyOf(query) || query}`;
  const having = (test) =>
    notes.filter(({ fields }) => fields.some((field) => (!inColumn || field.heading === before) && test(field)));
  const whole = having((field) => field.whole === query);
  const begun = having((field) => field.whole === query || field.words.includes(start));
  return whole.length ? { matched: whole, partial: begun.length - whole.length } : { matched: begun, partial: 0 };
}

// The filters in force: those that were ticked, overridden by those of a strain such as "SARM".
const askedOf = (state, strain = state.strain) => ({ ...state.asked, ...strain });
const isAsked = (state, facet) => askedOf(state)[facet]?.length > 0;

function defaultsOf(state) {
  if (data.lapse.some((facet) => isAsked(state, facet))) return {};
  return Object.fromEntries(Object.entries(data.defaults).filter(([facet]) => !(facet in state.asked)));
}

// The first facet in which it has no value that is wanted.
function unmet(kind, wanted) {
  return Object.keys(wanted).find(
    (facet) => wanted[facet].length && !wanted[facet].some((value) => kind[facet].includes(value)),
  );
}

// The facets that it fails only because the note does not say. There are none if it fails another.
function unsaid(kind, asked) {
  const failed = Object.keys(asked).filter((facet) => unmet(kind, { [facet]: asked[facet] }));
  return failed.every((facet) => asked[facet].some((value) => kind.unsaid.includes(value))) ? failed : [];
}

function inPeriod({ since, until }, mention) {
  const { day } = data.cases[mention[CASE]];
  return !(since || until) || Boolean(day && day >= since && (!until || day <= until));
}

function search(state) {
  const defaults = defaultsOf(state);
  const candidates = (listing, asked) =>
    kinds.map((kind) => (state.label ? kind.label === state.label : kind[listing]) && !unmet(kind, asked));
  // A row of the tree counts what choosing it would list.
  const inTree = candidates("listedUnderTaxon", askedOf(state, taxonQuery(state.taxonSearch).strain));
  const listing = state.taxon ? "listedUnderTaxon" : "listed";
  const [inList, unfiltered] = [candidates(listing, askedOf(state)), candidates(listing, {})];
  const reasons = kinds.map((kind) => kind[unmet(kind, defaults)]?.[0]);
  const silent = kinds.map((kind, at) =>
    unfiltered[at] && (!reasons[at] || reasons[at] === "unknown") ? unsaid(kind, askedOf(state)) : [],
  );
  const inside = names.map((name) => !state.taxon || name.taxa.includes(state.taxon));
  const { matched, partial } = notesCalled(state.noteSearch);
  const answer = { partial, history: [], found: new Map(), others: [], mentions: 0, leftOut: new Map(), unsaid: new Map(), counts: new Map() };
  const add = (counter, key) => counter.set(key, (counter.get(key) ?? 0) + 1);
  for (const note of matched) {
    const chosen = (m) => inList[m[KIND]] && inside[m[NAME]];
    for (const m of note.mentions) if (chosen(m) && !reasons[m[KIND]]) answer.history.push([note, m]);
    const mentions = note.mentions.filter((m) => inPeriod(state, m));
    const counted = new Set(mentions.filter((m) => inTree[m[KIND]] && !reasons[m[KIND]]).map((m) => m[NAME]));
    for (const id of new Set([...counted].flatMap((name) => names[name].taxa))) add(answer.counts, id);
    const possible = mentions.filter(chosen);
    const listed = possible.filter((m) => !reasons[m[KIND]]);
    answer.mentions += listed.length;
    for (const m of possible) if (reasons[m[KIND]]) add(answer.leftOut, reasons[m[KIND]]);
    for (const m of mentions) if (inside[m[NAME]]) for (const facet of silent[m[KIND]]) add(answer.unsaid, facet);
    if (listed.length) answer.found.set(note, listed);
    else answer.others.push(note);
  }
  return answer;
}

function csvOf(state, answer) {
  const { header, label, cells } = data.csv;
  const rows = [header, ...[...answer.found.values()].flat().map((mention) => mention.slice(ROW))];
  const line = (row) => row.filter((_, at) => state.label || at !== label).map((at) => cells[at]).join(",");
  return `\ufeff${rows.map(line).join("\r\n")}\r\n`;
}
