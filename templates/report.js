const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  const names = new Intl.Collator(undefined, { numeric: true });
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const number = (row) => parseFloat(text(row).replace(/,(?=\d)|^\[/g, ""));
  const order = (a, b) =>
    heading.classList.contains("name")
      ? direction * names.compare(text(a), text(b))
      : isNaN(number(a)) - isNaN(number(b)) || direction * (number(a) - number(b)) || 0;
  all("th", heading.parentNode).forEach((other) => other.removeAttribute("aria-sort"));
  heading.ariaSort = direction === 1 ? "ascending" : "descending";
  [...body.rows].sort(order).forEach((row) => body.append(row));
}

for (const heading of all(".grid th")) {
  heading.tabIndex = 0;
  heading.addEventListener("click", () => sortBy(heading));
  heading.addEventListener("keydown", (event) => event.key === "Enter" && sortBy(heading));
}

const series = document.getElementById("series");
const slider = document.getElementById("slider");
const stops = all(".stops").map((script) => JSON.parse(script.textContent));

function showStop() {
  const [texts, pixels] = stops[series.selectedIndex][slider.value];
  const cells = ["threshold", "tp", "fp", "fn", "tn"].map((id) => document.getElementById(id));
  [...cells, ...all(".rate")].forEach((cell, index) => (cell.textContent = texts[index]));
  slider.ariaValueText = texts[0];
  all("figure:not([hidden]) .cursor").forEach((cursor, index) => {
    cursor.setAttribute("cx", pixels[index][0]);
    cursor.setAttribute("cy", pixels[index][1]);
  });
}

function showSeries() {
  const { colour, start } = series.selectedOptions[0].dataset;
  document.body.style.setProperty("--series", colour);
  all(".distributions").forEach((figure, index) => (figure.hidden = index !== series.selectedIndex));
  slider.max = stops[series.selectedIndex].length - 1;
  slider.value = start;
  showStop();
}

if (slider) {
  series.addEventListener("change", showSeries);
  slider.addEventListener("input", showStop);
  showSeries();
}
