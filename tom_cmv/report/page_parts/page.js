"use strict";

// A table becomes cards when it does not fit, whatever the screen and however many its columns.
function fitTables() {
  const grids = [...document.querySelectorAll(".grid:not(details:not([open]) *)")];
  for (const grid of grids) grid.classList.remove("cards");
  for (const grid of grids.filter((grid) => grid.scrollWidth > grid.clientWidth)) grid.classList.add("cards");
}

// A phone changes its height while it scrolls, and that must not move the page.
let fittedWidth = innerWidth;
addEventListener("resize", () => {
  if (fittedWidth !== innerWidth) fitTables();
  fittedWidth = innerWidth;
});
addEventListener("toggle", fitTables, { capture: true });
fitTables();

// Some browsers leave folded parts out of print. Only the parts that quote posts should be.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open], .quotes, .example)")];
  for (const part of folded) part.open = true;
});
addEventListener("afterprint", () => {
  for (const part of folded) part.open = false;
});
