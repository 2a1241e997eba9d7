"use strict";
// Shows any post with its answers. Every text is set as a text node, and never as markup.

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child !== null && child !== ""));
  return node;
}

const quoted = (text, tag = "p") => element(tag, { className: "quoted" }, text);
const note = (text) => element("small", { className: "quoted" }, text);
const figure = (value) => (value === null ? "unscored" : Number(value).toFixed(3));
const distinct = (values) => [...new Set(values)];

function field(label, control, className = "") {
  return element("label", { className }, label, control);
}

function choice(values) {
  return element("select", {}, ...values.map((value) => new Option(value)));
}

function replyNote([value, humans, reason], metric) {
  const matched = humans.length ? `, matched human ${humans.join(" and ")}` : "";
  return note(`${metric} ${figure(value)}${matched}${reason ? `: ${reason}` : ""}`);
}

function answerColumn(answer, model, metric, hasEpochs) {
  const [value, byReply] = answer.scores[metric] ?? [null, []];
  const items = answer.lines.map((text, index) =>
    element("li", {}, quoted(text, "div"), byReply[index] ? replyNote(byReply[index], metric) : null),
  );
  const missing = answer.stopped ? `The answer was stopped by ${answer.stopped}.` : "No replies.";
  return element(
    "div",
    {},
    element("h4", {}, `${model}${hasEpochs ? `, epoch ${answer.epoch}` : ""}: ${figure(value)}`),
    answer.block ? note(`The prompt said: ${answer.block}`) : null,
    items.length && !answer.stopped ? element("ol", {}, ...items) : quoted(missing),
  );
}

function peopleColumns(post) {
  return post.texts.map(([title, texts]) => {
    const list = element("ol", {}, ...texts.map((text) => quoted(text, "li")));
    return element("div", {}, element("h4", {}, title), texts.length > 1 ? list : quoted(texts[0]));
  });
}

function startReader(root) {
  const { cells, metrics, posts } = JSON.parse(root.querySelector("script").textContent);
  const models = distinct(cells.map((cell) => cell.model));
  const orders = ["title", "highest score", "lowest score"];
  if (models.length > 1) orders.push("gap between two models");
  const condition = choice(distinct(cells.map((cell) => cell.condition)));
  const [metric, order, first, second] = [metrics, orders, models, models].map(choice);
  second.selectedIndex = Math.min(1, models.length - 1);
  const search = element("input", { type: "search" });
  const list = element("select", { size: 6 });
  const [firstField, secondField] = [field("Model", first), field("Minus", second)];
  const view = element("div", {});

  const answersOf = (post) => post.answers.filter((a) => cells[a.cell].condition === condition.value);

  function scoreOf(post, model) {
    const values = answersOf(post)
      .filter((answer) => cells[answer.cell].model === model)
      .map((answer) => answer.scores[metric.value]?.[0] ?? null)
      .filter((value) => value !== null);
    return values.length ? values.reduce((a, b) => a + b) / values.length : NaN;
  }

  function fillList() {
    const isGap = order.value === orders[3];
    firstField.hidden = order.value === "title" || models.length === 1;
    secondField.hidden = !isGap;
    const wanted = search.value.toLowerCase();
    const entries = posts
      .map((post, index) => {
        const value = scoreOf(post, first.value) - (isGap ? scoreOf(post, second.value) : 0);
        return { post, index, value };
      })
      .filter(({ post }) => `${post.title} ${post.id}`.toLowerCase().includes(wanted));
    if (order.value !== "title") {
      const sign = order.value === "lowest score" ? 1 : -1;
      entries.sort((a, b) => isNaN(a.value) - isNaN(b.value) || sign * (a.value - b.value) || 0);
    }
    const shown = ({ value }) => (order.value === "title" ? "" : `${isNaN(value) ? "–" : figure(value)}  `);
    list.replaceChildren(...entries.map((entry) => new Option(shown(entry) + entry.post.title, entry.index)));
    list.selectedIndex = 0;
  }

  function showPost() {
    const post = posts[list.value];
    if (!post) return view.replaceChildren(quoted("No title has those words."));
    const states = Object.entries(post.states).map(([name, value]) => `${name}: ${[value].flat().join(", ")}`);
    const answers = answersOf(post);
    const hasEpochs = answers.some((answer) => answer.epoch > 1);
    const columns = answers.map((a) => answerColumn(a, cells[a.cell].model, metric.value, hasEpochs));
    view.replaceChildren(
      quoted(`${post.title} (${post.id})`, "h4"),
      quoted(post.body),
      note(states.length ? `Model-labelled states. ${states.join("; ")}` : ""),
      element("p", { className: "note" }, `The models answered under ${condition.value}, and are scored by ${metric.value}.`),
      element("div", { className: "side-by-side" }, ...peopleColumns(post), ...columns),
      columns.length ? "" : quoted("No model was asked about this post under that condition."),
    );
  }

  for (const control of [condition, metric, order, first, second, search]) {
    control.addEventListener("input", () => {
      // A new condition or metric keeps the post in view, and a new order starts at its top.
      const kept = [condition, metric].includes(control) ? list.value : null;
      fillList();
      if (kept) list.value = kept;
      showPost();
    });
  }
  list.addEventListener("input", showPost);
  const fields = [field("Condition", condition), field("Score", metric), field("Sort by", order), firstField, secondField];
  root.append(
    element("div", { className: "controls" }, ...fields, field("Find a title", search), field("Post", list, "wide")),
    view,
  );
  fillList();
  showPost();
}

// A reader's data is parsed only when its section is first opened, so that the page opens quickly.
for (const root of document.querySelectorAll(".reader")) {
  root.closest("details").addEventListener("toggle", () => root.querySelector(".controls") || startReader(root));
}

// A browser leaves folded parts out of print.
let folded = [];
addEventListener("beforeprint", () => {
  for (const root of document.querySelectorAll(".reader")) root.querySelector(".controls") || startReader(root);
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const part of folded) part.open = true;
});
addEventListener("afterprint", () => {
  for (const part of folded) part.open = false;
});
