// A click on a heading sorts its board, best first; another click reverses it.
document.addEventListener("click", (event) => {
  const heading = event.target.closest(".board thead button")?.parentElement;
  if (!heading) return;
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

  // A failure's reason spans several columns.
  const cellOf = (row) => [...row.cells].flatMap((cell) => Array(cell.colSpan).fill(cell))[heading.cellIndex];
  const byText = "text" in heading.dataset;
  const names = new Intl.Collator(undefined, { numeric: true });
  const body = heading.closest("table").tBodies[0];
  const keyed = [...body.rows].map((row) => {
    const cell = cellOf(row);
    const name = row.classList.contains("landmark") ? undefined : cell.textContent;
    return { row, key: byText ? name : cell.dataset.order };
  });
  keyed.sort((a, b) => {
    if (a.key === undefined || b.key === undefined) return (a.key === undefined) - (b.key === undefined);
    return sign * (byText ? names.compare(a.key, b.key) : a.key - b.key);
  });
  body.replaceChildren();
  for (const { row } of keyed) body.append(row);
});
