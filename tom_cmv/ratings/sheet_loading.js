// Adds a file's answers to those on the page. Only the rater replaces an answer.
const NAMED_AT_MOST = 5;
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function firstFew(items) {
  const more = items.length - NAMED_AT_MOST;
  return [...items.slice(0, NAMED_AT_MOST), ...(more > 0 ? [`and ${more} more`] : [])].join(", ");
}

const labelOf = (answer) => choices.find((choice) => choice.answer === answer)?.label ?? "cleared";

// Resolves to the rows for which the rater takes the file's answer.
async function chosenFromFile(conflicts, answers) {
  const dialog = byId("conflicts");
  byId("conflicts-title").textContent = `The file and this page differ on ${counted(conflicts.length, "answer")}.`;
  byId("conflict-list").replaceChildren(...conflicts.map((row) => {
    const entry = byId("conflict").content.cloneNode(true);
    entry.querySelector("legend").textContent = `Post ${row.post + 1}: ${posts[row.post].title}`;
    entry.querySelector("p").textContent = row.texts
      .map((text, index) => (unit === "pair" ? `Reply ${choices[index].label}: ${text}` : text)).join("\n\n");
    for (const input of entry.querySelectorAll("input")) {
      input.name = row.id;
      input.parentNode.append(labelOf(input.value === "file" ? answers.get(row.id) : work.answers[row.id]));
    }
    return entry;
  }));
  dialog.returnValue = "page"; // Escape replaces nothing.
  dialog.showModal();
  await new Promise((resolve) => (dialog.onclose = resolve));
  const marked = new FormData(dialog.querySelector("form"));
  return conflicts.filter(({ id }) => (dialog.returnValue === "marked" ? marked.get(id) : dialog.returnValue) === "file");
}

async function load(file) {
  let answers, problems;
  try {
    ({ answers, problems } = answersIn(new Uint8Array(await file.arrayBuffer())));
  } catch (error) {
    return show(`Nothing was loaded from ${file.name}. ${error.message}`);
  }
  const take = (taken) => change(() => {
    for (const { id } of taken) record(id, answers.get(id));
    if (taken.length && firstUnrated() >= 0) Object.assign(work, { place: firstUnrated(), cameFrom: null });
  });
  recall();
  const inFile = rows.filter(({ id }) => answers.has(id));
  const added = inFile.filter(({ id }) => !(id in work.answers));
  take(added);
  const conflicts = inFile.filter(({ id }) => work.answers[id] !== answers.get(id));
  const replaced = conflicts.length ? await chosenFromFile(conflicts, answers) : [];
  take(replaced);
  const answersAmong = (some) => some.filter(({ id }) => answers.get(id)).length;
  const counts = Object.entries({
    "new": answersAmong(added),
    "already here": answersAmong(inFile) - answersAmong(added) - answersAmong(conflicts),
    "changed to the file's": answersAmong(replaced),
    "kept as on this page": conflicts.length - replaced.length,
    "cleared": replaced.length - answersAmong(replaced),
  }).filter(([, count]) => count).map(([outcome, count]) => `${count} ${outcome}`);
  const leftOut = [...problems].map(([problem, numbers]) =>
    `Left out row${numbers.length > 1 ? "s" : ""} ${firstFew(numbers)}: ${problem}`);
  const summary = `Read ${counted(answersAmong(inFile), "answer")} from ${file.name}${counts.length ? ": " : ""}${counts.join(", ")}.`;
  show(`${summary}\n${leftOut.join("\n")}`.trim());
}
