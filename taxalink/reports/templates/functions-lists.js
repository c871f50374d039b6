// The lists of examples. Each is drawn when it is opened, from its own JSON and as text nodes.

const { language, mostExamples } = document.querySelector("main").dataset;
const FIRST_FORMS = 5;
const STEP = 20;

const number = (value) => Number(value).toLocaleString("en");

function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// The first of `items`, a line that says how many of `total` are shown, and buttons for the rest.
function paged(items, total, first, noun, draw) {
  const drawn = make("div", {});
  const status = make("span", { className: "shown", role: "status", tabIndex: -1 });
  const more = make("button", { onclick: () => extend(STEP) }, `Show ${STEP} more ${noun}s`);
  const all = make("button", { onclick: () => extend(items.length) }, `Show all ${noun}s`);

  function show(count) {
    const from = drawn.childElementCount;
    drawn.append(...items.slice(from, from + count).map(draw));
    const shown = drawn.childElementCount;
    status.textContent = `Showing ${number(shown)} of ${number(total)} ${noun}${total > 1 ? "s" : ""}.`;
    if (items.length < total) {
      status.append(` The page holds ${number(items.length)}: a list has at most ${number(mostExamples)} examples.`);
    }
    more.hidden = items.length - shown <= STEP;
    all.hidden = items.length === shown;
  }

  function extend(count) {
    show(count);
    if (more.hidden) (all.hidden ? status : all).focus({ preventScroll: true });
  }

  show(first);
  return [drawn, make("p", { className: "pager quiet" }, status, more, all)];
}

function drawSide([name, rows]) {
  const cells = rows.map(([text, ...details]) => make("dd", { className: name },
    make("b", { lang: language }, text), " ", make("span", { className: "quiet" }, details.join(" · "))));
  return [make("dt", {}, name), ...(cells.length ? cells : [make("dd", { className: name }, "none")])];
}

function drawExample({ note, before, text, after, sides }) {
  const context = make("span", { lang: language }, before, make("mark", {}, text), after);
  return make("div", { className: "example" },
    make("p", {}, context, make("cite", { className: "quiet" }, note)),
    make("dl", {}, ...sides.flatMap(drawSide)));
}

function drawGroup({ form, tag, good, count, examples }) {
  const heading = make("h3", {},
    make("span", { className: "form", lang: language }, form), " ",
    make("span", { className: "count" }, `×${number(count)}`), " ",
    make("span", { className: "tag" }, tag));
  const shown = count > 1 ? paged(examples, count, 1, "example", drawExample) : examples.map(drawExample);
  const tone = good === null ? "" : good ? "good" : "bad";
  return make("div", { className: `group ${tone}` }, heading, ...shown);
}

function drawListing(listing) {
  const data = listing.querySelector("script");
  if (!listing.open || !data) return;
  const { groups, forms } = JSON.parse(data.textContent);
  data.replaceWith(...paged(groups, forms, FIRST_FORMS, "surface form", drawGroup));
}

for (const listing of document.querySelectorAll(".listing")) {
  listing.addEventListener("toggle", () => drawListing(listing));
  drawListing(listing);
}
