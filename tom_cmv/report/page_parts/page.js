"use strict";

// A table becomes cards when it does not fit, whatever the screen and however many its columns.
const fittedWidths = new WeakMap();
const tableFitter = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    if (fittedWidths.get(target) === target.clientWidth) continue;
    fittedWidths.set(target, target.clientWidth);
    requestAnimationFrame(() => {
      target.classList.remove("cards");
      target.classList.toggle("cards", target.scrollWidth > target.clientWidth);
    });
  }
});
for (const grid of document.querySelectorAll(".grid")) tableFitter.observe(grid);

// Some browsers leave folded parts out of print. Only the parts that quote posts should be.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open], .quotes, .example)")];
  for (const part of folded) part.open = true;
});
addEventListener("afterprint", () => {
  for (const part of folded) part.open = false;
});
