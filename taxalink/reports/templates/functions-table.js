// Sorting the table of functions. Empty cells go last, and ties stay in the order of harm.

const body = document.querySelector("#figures tbody");
const byHarm = [...body.rows];
const headings = [...document.querySelectorAll("#figures th")];
const order = document.getElementById("order");
const reset = document.getElementById("by-harm");
const unsorted = order.textContent;

function sortBy(column) {
  const heading = headings[column];
  const [first, second] = column ? ["descending", "ascending"] : ["ascending", "descending"];
  const direction = heading.getAttribute("aria-sort") === first ? second : first;
  const compare = column ? (a, b) => a - b : (a, b) => a.localeCompare(b);
  const rows = [...byHarm].sort((...pair) => {
    const [a, b] = pair.map((row) => row.cells[column].dataset.value);
    if (a === "" || b === "") return (a === "") - (b === "");
    return direction === "ascending" ? compare(a, b) : compare(b, a);
  });
  arrange(rows, `Sorted by ${heading.textContent}, ${direction}.`);
  heading.setAttribute("aria-sort", direction);
}

function arrange(rows, told) {
  for (const heading of headings) heading.removeAttribute("aria-sort");
  body.append(...rows);
  order.textContent = told;
  reset.hidden = rows === byHarm;
}

headings.forEach((heading, column) => heading.addEventListener("click", () => sortBy(column)));
reset.addEventListener("click", () => {
  arrange(byHarm, unsorted);
  document.querySelector("#figures button").focus();
});
