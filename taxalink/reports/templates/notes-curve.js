// The curve of new patients. A patient is new on the day of their first finding of a species with a
// resistance, as for `find --first`, whatever period is shown.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c8c8c"];
const MOST_BARS = 160;

const dayOf = (text) => new Date(`${text}T00:00Z`);
const later = (day, days) => new Date(day.getTime() + days * 864e5);

function barOf(day, step) {
  if (step === "month") return day.toISOString().slice(0, 7);
  const thursday = later(day, 3 - ((day.getUTCDay() + 6) % 7)); // whose year is the ISO week's
  const week = Math.floor((thursday - Date.UTC(thursday.getUTCFullYear())) / (7 * 864e5)) + 1;
  return `${thursday.getUTCFullYear()}-W${String(week).padStart(2, "0")}`;
}

function newCases(state, history) {
  const asked = askedOf(state).resistance ?? [];
  const seen = new Set();
  const dated = history.filter(([, m]) => data.cases[m[CASE]].day);
  dated.sort(([, a], [, b]) => data.cases[a[CASE]].day.localeCompare(data.cases[b[CASE]].day));
  return dated.flatMap(([note, mention]) => {
    const { day, species } = data.cases[mention[CASE]];
    const resistances = kinds[mention[KIND]].resistance.filter((kind) => !asked.length || asked.includes(kind));
    return species.flatMap((taxon) => {
      const pairs = (resistances.length ? resistances : [""]).map((kind) => [note.patient, taxon, kind].join("\n"));
      const isNew = pairs.some((pair) => !seen.has(pair));
      for (const pair of pairs) seen.add(pair);
      return isNew && inPeriod(state, mention) ? [{ day, patient: note.patient, taxon, ward: note.ward }] : [];
    });
  });
}

const patientsIn = (cases) => new Set(cases.map(({ patient }) => patient)).size;

function drawCurve(state, history) {
  const cases = newCases(state, history);
  byId("new-patients").textContent = counted(patientsIn(cases), `new ${data.hasPatients ? "patient" : "note"}`);
  const bars = new Set();
  if (cases.length) {
    const last = dayOf(state.until || cases.at(-1).day);
    const first = new Date(Math.max(dayOf(state.since || cases[0].day), later(last, -31 * MOST_BARS)));
    for (let day = first; day <= last; day = later(day, 1)) bars.add(barOf(day, state.step));
  }
  const shown = [...bars].slice(-MOST_BARS);
  const groups = [...Map.groupBy(cases, (each) => (state.split ? each[state.split] || "not given" : ""))];
  groups.sort((a, b) => patientsIn(b[1]) - patientsIn(a[1]));
  if (groups.length > COLOURS.length) groups.push(["other", groups.splice(COLOURS.length - 1).flatMap(([, own]) => own)]);
  const series = groups.map(([name, own]) => [name, Map.groupBy(own, ({ day }) => barOf(dayOf(day), state.step))]);
  const counts = shown.map((bar) => series.map(([, byBar]) => patientsIn(byBar.get(bar) ?? [])));
  const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
  const tallest = Math.max(1, ...counts.map(sum));
  function column(bar, at) {
    const parts = counts[at].map((count, number) => {
      const part = element("div", { title: `${bar} ${series[number][0]}: ${count}` });
      Object.assign(part.style, { height: `${(8 * count) / tallest}rem`, background: COLOURS[number] });
      return part;
    });
    const total = sum(counts[at]);
    const label = at % Math.ceil(shown.length / 4) ? "" : bar;
    const node = element("li", { ariaLabel: `${bar}: ${total}` }, element("small", {}, label), ...parts, element("b", {}, total || ""));
    Object.assign(node.dataset, { bar, total });
    return node;
  }
  byId("bars").replaceChildren(...shown.map(column));
  const key = ([name], number) => {
    const swatch = element("i", {});
    swatch.style.background = COLOURS[number];
    return element("span", {}, swatch, name);
  };
  byId("series").replaceChildren(...(state.split ? series.map(key) : []));
  byId("cut").hidden = bars.size <= MOST_BARS;
}
