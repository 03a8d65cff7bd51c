"use strict";
// The text lives in `pieces`, and the page only shows it: a browser would change its line ends.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const MARK = /[\u064b-\u0652]/g;
const CHARACTER = /[^\u064b-\u0652][\u064b-\u0652]*/gu;
const menu = byId("menu"), typed = byId("typed");
const words = data.words.map(({ readings, heard }) => ({ readings, heard, text: readings[0][0], checked: false, places: [] }));
const places = [], changes = [];
let current = -1, saved = null;

const isDoubtful = (word) => !word.checked && word.readings[0][1] < data.doubtfulBelow && word.readings.length > 1;
const isCorrected = (word) => word.text !== word.readings[0][0];

// The file may have tags between a word's letters, which stay where they are.
function spelled({ word, written }) {
  if (!isCorrected(word)) return written;
  const wanted = word.text.match(CHARACTER);
  let result = "", position = 0;
  word.readings[0][0].match(CHARACTER).forEach((old, index) => {
    const start = written.indexOf(old[0], position);
    result += written.slice(position, start) + wanted[index];
    position = start + 1;
    while (/[\u064b-\u0652]/.test(written[position] ?? "")) position++;
  });
  return result + written.slice(position);
}

const pieces = data.pieces.map((piece) => {
  if (typeof piece === "string") return piece;
  const place = { word: words[piece[0]], written: piece[1], number: places.length };
  place.word.places.push(place);
  places.push(place);
  return place;
});
const wholeText = () => pieces.map((piece) => (typeof piece === "string" ? piece : spelled(piece))).join("");

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function paint(place) {
  const { word, span } = place;
  span.textContent = spelled(place);
  span.classList.toggle("doubtful", isDoubtful(word));
  span.classList.toggle("corrected", isCorrected(word));
  span.classList.toggle("heard", Boolean(word.heard));
}

function count() {
  byId("left").textContent = words.filter(isDoubtful).length;
  byId("corrected").textContent = words.filter(isCorrected).length;
  byId("undo").disabled = !changes.length;
}

function show() {
  const lines = document.createDocumentFragment();
  let line = lines.appendChild(element("div", ""));
  for (const piece of pieces) {
    if (typeof piece !== "string") {
      piece.span = line.appendChild(Object.assign(element("span", ""), { place: piece }));
      paint(piece);
      continue;
    }
    piece.split(/\r\n?|\n/).forEach((part, index) => {
      if (index) {
        line.append("\n");
        line = lines.appendChild(element("div", ""));
      }
      line.append(part);
    });
  }
  byId("text").append(lines);
  byId("heard").hidden = !words.some((word) => word.heard);
  byId("unheard").hidden = data.usedAudio !== false;
  count();
}

function close() {
  menu.hidden = true;
  byId("text").focus({ preventScroll: true });
}

function open(number) {
  places[current]?.span.classList.remove("current");
  current = number;
  const { word, span } = places[number];
  span.classList.add("current");
  byId("status").textContent = "";
  byId("readings").replaceChildren(...word.readings.map(([text, chance], index) => {
    const button = element("button", "");
    const percent = chance < 0.01 ? "<1%" : `${Math.round(100 * chance)}%`;
    button.append(element("small", index + 1), element("span", text, "reading"), element("small", percent));
    button.lastChild.dir = "ltr";
    button.setAttribute("aria-pressed", text === word.text);
    // A key's click has no count. The keyboard goes on to the next word, and the pointer stays.
    button.onclick = (event) => choose(text, event.detail === 0);
    return button;
  }));
  typed.value = word.text;
  typed.setCustomValidity("");
  menu.hidden = false;
  position();
  span.scrollIntoView({ block: "nearest" });
  (menu.querySelector('[aria-pressed="true"]') ?? menu.querySelector("button")).focus({ preventScroll: true });
}

function position() {
  if (menu.hidden) return;
  const box = places[current].span.getBoundingClientRect(), room = document.documentElement.clientWidth - menu.offsetWidth - 8;
  menu.style.left = `${Math.max(8, Math.min(box.right - menu.offsetWidth, room))}px`;
  menu.style.top = `${box.bottom + scrollY + 6}px`;
}

function set(word, text, checked) {
  Object.assign(word, { text, checked });
  word.places.forEach(paint);
  count();
}

function choose(text, goOn) {
  const { word } = places[current];
  changes.push([current, word.text, word.checked]);
  set(word, text, true);
  close();
  if (goOn) toDoubtful(1);
}

function undo() {
  if (!changes.length) return;
  const [number, text, checked] = changes.pop();
  set(places[number].word, text, checked);
  open(number);
}

function toDoubtful(step) {
  const from = current < 0 && step < 0 ? 0 : current;
  for (let moved = 1; moved <= places.length; moved++) {
    const number = (from + step * moved + places.length) % places.length;
    if (isDoubtful(places[number].word)) return open(number);
  }
  tell("لم يبق ما يُراجَع", "Nothing left to check");
}

function tell(arabic, english) {
  byId("status").replaceChildren(`${arabic} `, element("small", english));
}

async function copy() {
  const text = wholeText();
  let copied = false;
  // This works in a frame and on a page opened as a file, where the clipboard's own interface may be refused.
  document.oncopy = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
    copied = true;
  };
  document.execCommand("copy");
  document.oncopy = null;
  try {
    if (!copied) await navigator.clipboard.writeText(text);
    saved = text;
    tell("نُسخ النص", "Copied");
  } catch {
    tell("تعذّر النسخ، فاحفظ النص", "Copying was refused: save instead");
  }
}

function save() {
  saved = wholeText();
  const file = new Blob([data.byteOrderMark ? "\ufeff" : "", saved], { type: "application/octet-stream" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: data.name }).click();
}

// Only marks may differ, and a word cannot start with one.
function checkTyped() {
  const letters = places[current].word.text.replace(MARK, "");
  const fits = typed.value.replace(MARK, "") === letters && typed.value[0] === letters[0];
  typed.setCustomValidity(fits ? "" : "غيّر الحركات فقط · Change only the marks");
}

for (const mark of "\u064e\u064f\u0650\u0652\u0651\u064b\u064c\u064d") {
  const button = byId("marks").appendChild(Object.assign(element("button", `\u0640${mark}`), { type: "button" }));
  button.onclick = () => {
    // The letter before the caret gets the mark in place of its vowel, or loses it if it has it.
    const caret = Math.max(1, typed.selectionEnd);
    const start = typed.value.slice(0, caret).replace(/[\u064b-\u0652]+$/, "").length;
    const old = typed.value.slice(start).match(/^[\u064b-\u0652]*/)[0];
    const kept = mark === "\u0651" ? old.replace("\u0652", "") : mark === "\u0652" ? "" : old.replace(/[^\u0651]/g, "");
    const marks = old.includes(mark) ? old.replace(mark, "") : mark === "\u0651" ? mark + kept : kept + mark;
    typed.setRangeText(marks, start, start + old.length, "end");
    typed.focus();
    checkTyped();
  };
}

typed.oninput = checkTyped;
// A sandboxed frame may not submit a form, so the form only checks what is typed.
function acceptTyped(event) {
  event.preventDefault();
  if (typed.reportValidity()) choose(typed.value, false);
}
byId("own").querySelector("button").onclick = acceptTyped;
byId("next").onclick = () => toDoubtful(1);
byId("undo").onclick = undo;
byId("copy").onclick = copy;
byId("save").onclick = save;
byId("text").onclick = ({ target }) => (target.place ? open(target.place.number) : close());
onresize = position;
onbeforeunload = (event) => {
  if (words.some(isCorrected) && wholeText() !== saved) event.preventDefault();
};

// Keys go by their place, so that they work with an Arabic layout too.
document.onkeydown = (event) => {
  const buttons = menu.hidden ? [] : [...byId("readings").children], at = buttons.indexOf(document.activeElement);
  const move = (step) => places[current + step] && open(current + step);
  const focus = (step) => buttons.at((at + step) % buttons.length).focus();
  const digit = buttons[event.code.match(/^(?:Digit|Numpad)([1-9])$/)?.[1] - 1];
  let actions = { KeyN: () => toDoubtful(1), KeyP: () => toDoubtful(-1), ArrowLeft: () => move(1), ArrowRight: () => move(-1) };
  if (buttons.length) Object.assign(actions, { ArrowDown: () => focus(1), ArrowUp: () => focus(-1), Escape: close });
  else if (event.target === byId("text") && current >= 0) actions.Enter = () => open(current);
  if (digit) actions[event.code] = () => digit.click();
  if (event.target === typed) actions = { Escape: close, Enter: () => acceptTyped(event) };
  if (event.ctrlKey || event.metaKey) actions = event.target === typed ? { KeyS: save } : { KeyS: save, KeyZ: undo };
  if (event.altKey || !actions[event.code]) return;
  event.preventDefault();
  actions[event.code]();
};

show();
