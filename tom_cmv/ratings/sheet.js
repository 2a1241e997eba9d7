// Shows one reply or pair at a time, takes its answer, and keeps the work in the browser.
const DOUBLE_CLICK = { milliseconds: 500, pixels: 30 };
const storageKey = `ratings ${plan} ${rater}`;
let work = { answers: {}, place: 0 }; // An answer that was cleared is "".
let lastStored = null;
let isKept = true; // The answers are in the browser's storage.
let isSaved = true; // The answers are in a downloaded file.
let rowShown = null;
let rowSought = null; // The rater turned to this row, so a key may replace its answer.
let lastClick = null; // It is the last one that was not ignored.

// Takes up what another tab or an earlier visit stored, and says whether there was any.
function recall() {
  try {
    const stored = localStorage.getItem(storageKey);
    if (!isKept || !stored || stored === lastStored) return false;
    work = { ...work, ...JSON.parse(stored) };
    lastStored = stored;
    rowSought = null;
    return true;
  } catch {
    return false; // `change` finds out whether storing works.
  }
}

function change(edit, notice) {
  recall();
  edit();
  try {
    localStorage.setItem(storageKey, (lastStored = JSON.stringify(work)));
  } catch {
    isKept = false;
  }
  show(notice);
}

const firstUnrated = () => rows.findIndex((row) => !work.answers[row.id]);
const nextUnrated = () => rows.findIndex((row, place) => place > work.place && !work.answers[row.id]);
const ratedRows = () => rows.filter((row) => work.answers[row.id]);
const placeBefore = () => work.cameFrom ?? work.place - 1;

function record(id, answer) {
  work.answers[id] = answer;
  isSaved = false;
  rowSought = null;
}

// The page itself moves only to an unrated reply. Back then returns to the one that it left.
function moveOn(place) {
  if (rows[place] && place !== work.place) Object.assign(work, { place, cameFrom: work.place });
}

function go(place) {
  if (!rows[place]) return;
  change(() => Object.assign(work, { place, cameFrom: null }));
  rowSought = rowShown;
  if (work.answers[rowShown.id]) for (const id of ["moves", "choices"]) byId(id).scrollIntoView({ block: "nearest" });
}

function rate(answer) {
  // A tab that slept may have missed the news, so the rater was looking at old work.
  if (recall()) return show("That was not recorded, since you went on in another tab. This one has caught up.");
  const earlier = work.answers[rowShown.id];
  const isChange = earlier && earlier !== answer;
  if (isChange && answer && rowShown !== rowSought) {
    return show(`That was not recorded, since you rated this ${unit} ${labelOf(earlier)}. To change that, press Clear first.`);
  }
  change(() => {
    record(rowShown.id, answer);
    if (answer) moveOn(nextUnrated() >= 0 ? nextUnrated() : firstUnrated());
  }, isChange && `You changed an answer from ${labelOf(earlier)} to ${labelOf(answer)}.`);
  // If a button kept the focus, the space bar would answer the next item instead of scrolling it.
  byId("reply").focus({ preventScroll: true });
}

function showRow(row) {
  const siblings = rows.filter((other) => other.post === row.post);
  const isOtherPost = row.post !== rowShown?.post;
  if (isOtherPost) {
    byId("title").textContent = posts[row.post].title;
    byId("body").innerHTML = posts[row.post].html; // sheets.py has made all HTML safe.
    byId("post-place").textContent = `Post ${row.post + 1} of ${posts.length}`;
    byId("post").scrollTop = 0;
  }
  byId("new-post").hidden = !isOtherPost;
  byId("post").classList.toggle("folded", !isOtherPost);
  if (unit === "reply") byId("reply-place").textContent = `Reply ${siblings.indexOf(row) + 1} of ${siblings.length} to this post.`;
  byId("reply").querySelectorAll(".text").forEach((place, index) => (place.innerHTML = row.html[index]));
  byId("work").scrollTop = 0;
  rowShown = row;
}

function show(notice = "") {
  const row = rows[work.place];
  const done = ratedRows().length;
  if (row !== rowShown) showRow(row);
  const before = work.answers[rows[placeBefore()]?.id];
  byId("before").textContent = before ? `You rated the one before: ${labelOf(before)}.` : "";
  // With the focus on the reply, the arrow keys scroll it.
  if (document.activeElement === document.body) byId("reply").focus({ preventScroll: true });
  choices.forEach(({ answer }, index) =>
    byId("choices").children[index].setAttribute("aria-pressed", work.answers[row.id] === answer));
  Object.assign(byId("bar"), { max: rows.length, value: done });
  byId("count").textContent = `${done} of ${rows.length} rated`;
  byId("back").disabled = placeBefore() < 0;
  byId("next").disabled = work.place === rows.length - 1;
  byId("unrated").disabled = done === rows.length;
  byId("clear").disabled = !work.answers[row.id];
  document.body.classList.toggle("finished", done === rows.length);
  byId("message").textContent = [
    notice,
    done === rows.length && "All rated. Thank you! Save your answers and send the file back.",
    !isKept && "This browser does not keep your work. Save your answers before you close the page.",
  ].filter(Boolean).join("\n");
  byId("too-quick").textContent = "";
  scrollTo(0, 0); // On a phone, the message and "New post" are at the top.
}

function save() {
  change(() => (isSaved = true));
  // Cleared answers are listed too, or an earlier file would bring them back.
  const lines = [`id,rating,${reading.pageColumn}`, ...rows.filter(({ id }) => id in work.answers)
    .map(({ id }) => [id, work.answers[id], work.answers[id] ? "rated" : "cleared"].join())];
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([lines.join("\r\n") + "\r\n"], { type: "text/csv" }));
  link.download = `answers-${rater}-${plan}.csv`;
  link.click();
  byId("message").textContent =
    `${counted(ratedRows().length, "answer")} went to your downloads as ${link.download}. Send back the last file that you save.`;
}

// One gesture acts once, so that no reply is rated unread. Only moving about may repeat.
const mayRepeat = (button) => button.id === "back" || button.id === "next";

// Not every browser counts taps in `detail`, and the first tap can move another button under the finger.
function isSecondClick(click) {
  if (click.detail === 2) return true;
  return lastClick && click.timeStamp - lastClick.time < DOUBLE_CLICK.milliseconds &&
    Math.hypot(click.clientX - lastClick.x, click.clientY - lastClick.y) < DOUBLE_CLICK.pixels;
}

addEventListener("click", (click) => {
  if (!click.detail) return; // It came from a key.
  const button = click.target.closest("button");
  button?.blur(); // Otherwise the space bar would press it again.
  if (button && isSecondClick(click) && !(mayRepeat(button) && button === lastClick?.button)) {
    click.preventDefault();
    click.stopPropagation();
    byId("too-quick").textContent = "Two quick clicks count as one.";
    byId("too-quick").animate({ opacity: [1, 1, 1, 0] }, 3000);
  } else lastClick = { button, time: click.timeStamp, x: click.clientX, y: click.clientY };
}, { capture: true });

const keys = { arrowleft: "back", backspace: "back", arrowright: "next", u: "unrated", c: "clear", s: "save" };
addEventListener("keydown", (event) => {
  const isShortcut = !byId("conflicts").open && !event.ctrlKey && !event.metaKey && !event.altKey;
  const id = isShortcut && keys[event.key.toLowerCase()];
  if (id) {
    event.preventDefault();
    if (!event.repeat || mayRepeat(byId(id))) byId(id).click();
  } else if (event.key === "Enter" && event.repeat && !mayRepeat(event.target)) event.preventDefault();
});

for (const { value, answer, label } of choices) {
  const button = byId("choices").appendChild(document.createElement("button"));
  button.id = `answer-${answer}`;
  button.append(unit === "pair" ? `Reply ${label}` : label);
  button.onclick = () => rate(answer);
  const letters = Object.keys(reading.words).filter((word) => word.length === 1 && reading.words[word] === value);
  for (const key of new Set([answer[0].toLowerCase(), ...letters])) {
    button.append(" ", Object.assign(document.createElement("kbd"), { textContent: key.toUpperCase() }));
    keys[key] = button.id;
  }
}
byId("back").onclick = () => go(placeBefore());
byId("next").onclick = () => go(work.place + 1);
byId("unrated").onclick = () => go(firstUnrated());
byId("clear").onclick = () => rate("");
byId("unfold").onclick = () => byId("post").classList.remove("folded");
byId("save").onclick = save;
byId("load").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => {
  if (target.files.length) load(target.files[0]);
  target.value = "";
};
for (const button of byId("all-at-once").children) button.onclick = () => byId("conflicts").close(button.value);
for (const news of ["storage", "focus", "pageshow"]) addEventListener(news, () => recall() && show());
addEventListener("beforeunload", (event) => {
  if (!isKept && !isSaved) event.preventDefault();
});
change(() => {});
