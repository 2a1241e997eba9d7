// Shows any item with its answers. Only `markdown` sets markup, which reader.py has made safe.

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child !== null && child !== ""));
  return node;
}

const markdown = (html) => element("div", { className: "markdown", innerHTML: html });
const quoted = (text, tag = "p") => element(tag, { className: "quoted" }, text);
const note = (text) => element("small", { className: "quoted" }, text);
const sideBySide = (...columns) => element("div", { className: "side-by-side" }, ...columns);
const controls = (...fields) => element("div", { className: "controls" }, ...fields);
const field = (label, control, className = "") => element("label", { className }, label, control);
const choice = (values) => element("select", {}, ...values.map((value) => new Option(value, value)));
const figure = (value) => (Number.isFinite(value) ? value.toFixed(3) : "unscored");
const distinct = (values) => [...new Set(values)];
const mean = (values) => values.reduce((a, b) => a + b, 0) / values.length;

// Case, accents and the shape of an apostrophe make no difference to a search.
const searchable = (text) => text.normalize("NFKD").replace(/[\p{M}'‘’ʼ`]/gu, "").toLowerCase();
const wordsIn = (text) => searchable(text).match(/[\p{L}\p{N}]+/gu) ?? [];

function stateText([name, value]) {
  const text = Array.isArray(value) ? value.join(", ") : String(value).replaceAll("_", " ");
  return `${name.replaceAll("_", " ")}: ${text}`;
}

function replyNote([value, humans, reason], metric) {
  const matched = humans.length ? `, matched human ${humans.join(" and ")}` : "";
  return note(`${metric} ${figure(Number(value))}${matched}${reason ? `: ${reason}` : ""}`);
}

function whyEmpty(answer) {
  if (answer.stopped) return `The answer was stopped by ${answer.stopped}.`;
  if (!answer.hasText) return "Its file of scores holds no text.";
  return answer.lines.length ? "" : "No replies.";
}

function matchedReply(item, number) {
  const [[, humans]] = item.texts;
  return element("div", { className: "match", tabIndex: 0 }, note(`Human reply ${number}`), markdown(humans[number - 1]));
}

function replyList(item, answer, name, metric) {
  const [value, byReply] = answer.scores[metric] ?? [null, []];
  const items = answer.lines.map((text, index) => {
    const score = byReply[index];
    const matches = score ? [replyNote(score, metric), ...score[1].map((number) => matchedReply(item, number))] : [];
    return element("li", {}, quoted(text, "div"), ...matches);
  });
  const replies = whyEmpty(answer) ? quoted(whyEmpty(answer)) : element("ol", {}, ...items);
  return element("div", {}, element("h4", {}, `${name}: ${figure(value)}`), replies);
}

function peopleColumns(item) {
  return item.texts.map(([heading, texts]) => {
    const list = () => element("ol", {}, ...texts.map((text) => element("li", {}, markdown(text))));
    return element("div", {}, element("h4", {}, heading), texts.length > 1 ? list() : markdown(texts[0]));
  });
}

function table(header, rows) {
  const line = (tag, texts, className) =>
    element("tr", { className }, ...texts.map((text, index) => element(tag, { className: index === 1 ? "figure" : "" }, text)));
  const body = element("tbody", {}, ...rows.map((row) => line("td", row, "first")));
  return element("table", {}, element("thead", {}, line("th", header, "")), body);
}

// Items that share a title are numbered, and followed by the start of their first reply.
function listLabels(items) {
  const counts = new Map();
  const places = items.map(({ title }) => counts.set(title, (counts.get(title) ?? 0) + 1).get(title));
  return items.map(({ title, texts }, index) => {
    if (counts.get(title) === 1) return title;
    const start = markdown(texts[0]?.[1][0] ?? "").textContent.trim().split(/\s+/, 8).join(" ");
    return `(${places[index]} of ${counts.get(title)}) ${title}${start && ` · “${start}…”`}`;
  });
}

// Says which of one model's scores are misses and which are hits. NaN is neither.
function verdicts(scores, chance) {
  if (chance !== null) return { misses: (score) => score <= chance, hits: (score) => score > chance };
  const sorted = scores.filter(Number.isFinite).sort((a, b) => a - b);
  const [quarter, half, best] = [0.25, 0.5, 1].map((share) => sorted[Math.ceil(share * sorted.length) - 1]);
  return { misses: (score) => score <= quarter && score < best, hits: (score) => score > half || score === best };
}

function startReader(root) {
  const data = JSON.parse(root.querySelector("script").textContent);
  const { cells, metrics, posts: items, unit } = data;
  const models = distinct(cells.map((cell) => cell.model));
  const isChoice = Object.values(data.chance).some((chance) => chance !== null);
  const labels = listLabels(items);
  const [ALL, MISSED, DISPUTED] = [`every ${unit}`, "missed by every model", "where two models disagree"];
  const [TITLE, HIGHEST, LOWEST, GAP] = ["title", "highest score", "lowest score", "gap between two models"];
  const ofTwo = (option) => (models.length > 1 ? [option] : []);
  const conditions = distinct(cells.map((cell) => cell.condition));
  const [condition, metric, first, second] = [conditions, metrics, models, models].map(choice);
  const subset = choice([ALL, MISSED, ...ofTwo(DISPUTED)]);
  const order = choice([TITLE, HIGHEST, LOWEST, ...ofTwo(GAP)]);
  const third = choice(models);
  third.prepend(new Option("none", "", true, true));
  condition.selectedIndex = Math.max(0, conditions.indexOf(data.condition));
  second.selectedIndex = Math.min(1, models.length - 1);
  const search = element("input", { type: "search" });
  const list = element("select", { size: 6 });
  const modelFields = [field("First model", first), field("Second model", second), field("Third model", third)];
  const status = element("span", { className: "note wide", role: "status" });
  const view = element("div", { className: "item" });

  const answersOf = (item, model) =>
    item.answers.filter(({ cell }) => cells[cell].condition === condition.value && cells[cell].model === model);
  const scoreOf = (item, model) =>
    mean(answersOf(item, model).map((answer) => answer.scores[metric.value]?.[0]).filter(Number.isFinite));

  // Gives the test that an item's index must pass to be listed, and that test in words.
  function subsetRule(scores) {
    const chance = data.chance[metric.value] ?? null;
    const judged = new Map(models.map((model) => [model, verdicts(scores.get(model), chance)]));
    const does = (verdict, model, index) => judged.get(model)[verdict](scores.get(model)[index]);
    const [low, high] =
      chance === null
        ? ["in the lowest quarter of its own scores here", "in the top half of its own"]
        : ["no better than chance", "better"];
    if (subset.value === DISPUTED) {
      const beats = (a, b, index) => does("hits", a.value, index) && does("misses", b.value, index);
      const rule = `Of ${first.value} and ${second.value}, one is ${low}, and the other is ${high}.`;
      return [(index) => beats(first, second, index) || beats(second, first, index), rule];
    }
    if (subset.value === ALL) return [() => true, ""];
    const scored = models.filter((model) => scores.get(model).some(Number.isFinite));
    const isMissed = (index) => {
      const present = scored.filter((model) => Number.isFinite(scores.get(model)[index]));
      return present.length >= (scored.length > 1 ? 2 : 1) && present.every((model) => does("misses", model, index));
    };
    return [isMissed, `Every model that was scored on it is ${low}.${scored.length > 1 ? " At least two were." : ""}`];
  }

  function textOf(item) {
    const byPeople = [item.body, ...item.texts.flatMap(([, texts]) => texts)].map((html) => markdown(html).textContent);
    const byModels = isChoice ? [] : item.answers.flatMap((answer) => answer.lines);
    return [...byPeople, ...byModels].join(" ");
  }

  // An item with every word in its title or id goes before one that needs its post or replies too.
  function searched(indices) {
    const words = wordsIn(search.value);
    if (!words.length) return indices;
    for (const item of items) {
      item.heading ??= new Set(wordsIn(`${item.title} ${item.id}`));
      item.text ??= new Set([...item.heading, ...wordsIn(textOf(item))]);
    }
    const within = (part) => indices.filter((index) => words.every((word) => items[index][part].has(word)));
    return distinct([...within("heading"), ...within("text")]);
  }

  function fillList() {
    const needsTwo = order.value === GAP || subset.value === DISPUTED;
    const needed = isChoice ? (needsTwo ? 2 : Number(order.value !== TITLE)) : 3;
    modelFields.forEach((label, place) => (label.hidden = place >= Math.min(needed, models.length)));
    const scores = new Map(models.map((model) => [model, items.map((item) => scoreOf(item, model))]));
    const [isListed, rule] = subsetRule(scores);
    const indices = searched([...items.keys()].filter(isListed));
    const value = (index) => scores.get(first.value)[index] - (order.value === GAP ? scores.get(second.value)[index] : 0);
    if (order.value !== TITLE) {
      const sign = order.value === LOWEST ? 1 : -1;
      indices.sort((a, b) => isNaN(value(a)) - isNaN(value(b)) || sign * (value(a) - value(b)) || 0);
    }
    const label = (index) => (order.value === TITLE ? labels[index] : `${figure(value(index))} · ${labels[index]}`);
    list.replaceChildren(...indices.map((index) => new Option(label(index), index)));
    list.selectedIndex = 0;
    status.textContent = `${indices.length} of the ${items.length} on this page. ${rule}`;
  }

  function everyModel(item) {
    const rows = models.map((model) => {
      const answers = answersOf(item, model);
      const score = answers.length ? figure(scoreOf(item, model)) : "not asked";
      const said = (answer) =>
        `${answers.length > 1 ? `Epoch ${answer.epoch}\n` : ""}${whyEmpty(answer) || answer.lines.join("\n")}`;
      return [model, score, ...(isChoice ? [answers.map(said).join("\n")] : [])];
    });
    const header = ["Model", metric.value, ...(isChoice ? ["Its choices"] : [])];
    return element("div", {}, element("h4", {}, `Every model, under ${condition.value}`), table(header, rows));
  }

  function modelColumn(item, model) {
    const answers = answersOf(item, model);
    const name = (answer) => (answers.length > 1 ? `${model}, epoch ${answer.epoch}` : model);
    const absent = [element("h4", {}, model), quoted(`It was not asked about this ${unit} under ${condition.value}.`)];
    return element("div", {}, ...(answers.length ? answers.map((a) => replyList(item, a, name(a), metric.value)) : absent));
  }

  function showItem() {
    const item = items[list.value];
    if (!item) return view.replaceChildren(quoted(`No ${unit} fits.`));
    const blocks = distinct(models.flatMap((model) => answersOf(item, model).map((answer) => answer.block)));
    const post = element(
      "div",
      {},
      quoted(`${item.title} (${item.id})`, "h4"),
      markdown(item.body),
      item.states.length ? note(`Model-labelled states. ${item.states.map(stateText).join("; ")}`) : null,
      ...blocks.filter(Boolean).map((block) => note(`The prompt said: ${block}`)),
    );
    const chosen = isChoice ? [] : distinct([first.value, second.value, third.value].filter(Boolean));
    view.replaceChildren(
      sideBySide(post, everyModel(item)),
      sideBySide(...peopleColumns(item), ...chosen.map((model) => modelColumn(item, model))),
    );
  }

  for (const control of [condition, metric, subset, order, first, second, third, search]) {
    control.addEventListener("input", () => {
      // A new list starts at its top. Any other change keeps the item in view, if it is still listed.
      const kept = [subset, order, search].includes(control) ? null : list.value;
      fillList();
      if (kept) list.value = kept;
      if (list.selectedIndex < 0) list.selectedIndex = 0;
      showItem();
    });
  }
  list.addEventListener("input", showItem);
  root.append(
    controls(field("Condition", condition), field("Score", metric), field("List", subset), field("Sort by", order), field("Find words", search)),
    controls(...modelFields, field(`Choose a ${unit}`, list, "wide"), status),
    view,
  );
  fillList();
  showItem();
}

// A reader's data is parsed only when its section is first opened, so that the page opens quickly.
for (const root of document.querySelectorAll(".reader")) {
  root.closest("details").addEventListener("toggle", () => startReader(root), { once: true });
}
