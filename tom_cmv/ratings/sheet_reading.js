// Finds the answers in a text file by the rules of returned.py, scales.py and collecting.py.

// A word in Python's patterns may be in any language, which JavaScript must be told.
function wholeMatch(pattern) {
  const word = "[\\p{L}\\p{N}_]";
  const classes = { w: word, W: "[^\\p{L}\\p{N}_]", b: `(?:(?<=${word})(?!${word})|(?<!${word})(?=${word}))` };
  return new RegExp(`^(?:${pattern.replace(/\\([wWb])/g, (_, name) => classes[name])})$`, "isu");
}

const ROW_ID = wholeMatch(reading.rowId);
const ANSWER_HEADER = wholeMatch(reading.answerHeader);
const NUMBER_AND_LABEL = wholeMatch(reading.numberAndLabel);
const strip = (text, marks) => text.replace(new RegExp(`^[${marks}]+|[${marks}]+$`, "g"), "");
const rowId = (cells) => cells.map((cell) => strip(cell, `'"\\s`).toLowerCase()).find((cell) => ROW_ID.test(cell));
const answerColumns = (cells) => [...cells.keys()].filter((column) => ANSWER_HEADER.test(cells[column]));
const gist = (text) => text.replace(/[^A-Za-z0-9]/g, "").slice(0, 200);
const greatest = (items, score) => items.reduce((best, item) => (score(item) > score(best) ? item : best));
const knownCells = (cells) =>
  cells.filter((cell) => reading.headings.includes(strip(cell, '"\\s').toLowerCase())).length + (rowId(cells) ? 2 : 0);

function answerIn(cell) {
  const text = strip(cell.normalize("NFKC").toLowerCase().replace(/\s+/g, " "), reading.aroundAnswer);
  const [, number, label] = NUMBER_AND_LABEL.exec(text) ?? [];
  const value = number ? Number(number) : reading.words[text];
  if (label && reading.words[label] !== value) return undefined;
  return choices.find((choice) => choice.value === value)?.answer;
}

function decoded(bytes) {
  // UTF-16 has a zero in every other byte, with or without a byte-order mark.
  const start = bytes.slice(0, 256);
  const zeros = start.reduce((sum, byte, index) => sum + (byte ? 0 : index % 2 ? 1 : -1), 0);
  if (Math.abs(zeros) > start.length / 4) return new TextDecoder(zeros > 0 ? "utf-16le" : "utf-16be").decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes).replace(/^ï»¿/, "");
  }
}

// A row whose quotes do not match is damaged, and has no cells.
function csvRows(text) {
  text = text.replace(/\r\n?/g, "\n").replace(/\n\x1a$/, "");
  const lines = text.split("\n", 500);
  const delimiter = greatest([...reading.delimiters], (mark) =>
    Math.max(...lines.map((line) => knownCells(line.split(mark)))));
  const field = new RegExp(` *(?:"([^"]*(?:""[^"]*)*)("?))?([^${delimiter}\n]*)([${delimiter}\n]|$)`, "y");
  const table = [];
  while (field.lastIndex < text.length) {
    const row = { number: table.length + 1, cells: [], isDamaged: false };
    let quoted, closing, bare, end;
    do {
      [, quoted, closing, bare, end] = field.exec(text);
      row.isDamaged ||= quoted !== undefined && (!closing || bare !== "");
      row.cells.push(strip((quoted?.replaceAll('""', '"') ?? bare).trim(), "\u200b"));
    } while (end === delimiter);
    table.push(row.isDamaged ? { ...row, cells: [] } : row);
  }
  return table;
}

// Returns the answer for each row id, "" if it was cleared, and the numbers of the rows that each problem leaves out.
function answersIn(bytes) {
  const text = decoded(bytes);
  const table = text.slice(0, 256).includes("\0") ? [] : csvRows(text);
  if (!table.some(({ cells }) => rowId(cells))) {
    throw new Error('It is no CSV file with row ids. Load the file from "Save answers", or save your sheet as CSV.');
  }
  const headers = table.map(({ cells }) => cells).filter((cells) => answerColumns(cells).length && !rowId(cells));
  if (!headers.length) throw new Error('No column is headed "rating". Put the header back.');
  const header = greatest(headers, knownCells);
  const columns = answerColumns(header);
  const replyColumn = header.findIndex((name) => reading.replyHeaders.includes(name.toLowerCase()));
  const gists = new Map(rows.map((row) => [row.id, gist(row.texts[0])]));
  const replies = new Set(gists.values());
  const written = new Map(); // For each row id, this holds its answers and where each was written.
  const problems = new Map();
  const note = (map, key, ...items) => map.set(key, [...(map.get(key) ?? []), ...items]);

  function problemIn({ number, cells, isDamaged }) {
    if (isDamaged) return "its quotes do not match. Save the file again from a spreadsheet.";
    const id = rowId(cells);
    const filled = columns.map((column) => cells[column]).filter(Boolean);
    if (!filled.length) {
      const isMisplaced = id && cells.slice(columns.at(-1) + 1).some(answerIn);
      if (header.includes(reading.pageColumn) && gists.has(id)) note(written, id, { number, answer: "" });
      return isMisplaced && "its answer is not in the rating column. Move it.";
    }
    if (!id) return "it has an answer, but no id. Copy its id from the sheet.";
    if (!gists.has(id)) return `its id is not on this sheet. Load a file of ${rater}'s from this study.`;
    const reply = gist(cells[replyColumn] ?? "");
    if (reply && reply !== gists.get(id) && replies.has(reply)) {
      return "its id is another reply's. Sort whole rows, never one column alone.";
    }
    note(written, id, ...filled.map((cell) => ({ number, answer: answerIn(cell) })));
    const unclear = filled.find((cell) => !answerIn(cell));
    return unclear && `"${unclear.slice(0, 40)}" is no answer. Write ${reading.choicesInWords}, or leave it empty.`;
  }

  for (const row of table) {
    const problem = String(row.cells) !== String(header) && problemIn(row);
    if (problem) note(problems, problem, row.number);
  }
  const answers = new Map();
  for (const [id, entries] of written) {
    const distinct = new Set(entries.map(({ answer }) => answer));
    if (distinct.size > 1) {
      note(problems, `one ${unit} has different answers. Keep one.`, ...new Set(entries.map(({ number }) => number)));
    } else if (entries[0].answer !== undefined) answers.set(id, entries[0].answer);
  }
  return { answers, problems };
}
