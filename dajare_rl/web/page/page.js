// The page's state, how it is drawn, and what each control does to it.

import { card, mark } from "./cards.js";
import { another, causeOf, check, rewrite } from "./questions.js";
import { WORDS, wordCause } from "./words.js";

const byId = (id) => document.getElementById(id);
const fields = [byId("text"), ...document.querySelectorAll("select")];
const [, ...options] = fields;

// A browser may forbid storage, or have none left. The page then works without a memory.
function recall(storage, key) {
  try {
    return JSON.parse(window[storage].getItem(key));
  } catch {
    return null;
  }
}

function remember(storage, key, value) {
  try {
    window[storage].setItem(key, JSON.stringify(value));
  } catch {}
}

const preferred = [new URLSearchParams(location.search).get("lang"), recall("localStorage", "language"), navigator.language.slice(0, 2)];
let language = preferred.find((name) => Object.hasOwn(WORDS, name)) ?? "en";

// All of this outlives a reload. `values` are the fields' own, and `undo` is the state before an example was tapped.
// A view has `cards` or a `cause`. A check's has a `verdict`, and a rewrite's has the question (`text`, `subject`,
// `controls`), the `words` to tap, `more`, and perhaps `echoes` and a `notice` about the last wish for another.
let state = recall("sessionStorage", "state") ?? { values: [], view: {} };
let pending = null;

function update(change) {
  state = { ...state, values: fields.map((field) => field.value), ...change };
  remember("sessionStorage", "state", state);
}

function fill() {
  fields.forEach((field, index) => (field.value = state.values[index] ?? ""));
}

function heading({ cause, verdict, cards, subject }, words) {
  if (pending) return words.working;
  if (cause) return wordCause(cause, language);
  if (verdict) return words[verdict];
  if (subject?.about) return words.about(subject.about);
  return cards ? words.candidates(cards.length) : "";
}

// The buttons stay while the words do, so that the one just pressed keeps the focus.
function drawWords(offered, chosen) {
  const buttons = () => [...byId("words").querySelectorAll("button")];
  if (String(buttons().map((button) => button.textContent)) !== String(offered)) {
    const plain = { type: "button", className: "quiet", lang: "ja" };
    const made = offered.map((word) => Object.assign(document.createElement("button"), plain, { textContent: word }));
    byId("words").replaceChildren(byId("words-label"), ...made);
  }
  for (const button of buttons()) button.setAttribute("aria-pressed", button.textContent === chosen);
  byId("words").hidden = !offered.length;
}

function draw() {
  const [{ view }, words] = [state, WORDS[language]];
  const [cards, declined] = [view.cards ?? [], /^declined/.test(view.cause)];
  document.documentElement.lang = language;
  byId("language").lang = language === "ja" ? "en" : "ja";
  for (const element of document.querySelectorAll("[data-word]")) element.textContent = words[element.dataset.word];
  const chosen = options.filter((select) => select.value).map((select) => select.selectedOptions[0].text);
  byId("chosen").textContent = chosen.join(" / ");
  byId("undo").hidden = !state.undo;
  byId("status").textContent = heading(view, words);
  byId("status").classList.toggle("cause", Boolean(view.cause) && !pending);
  byId("anyway").hidden = !declined;
  drawWords((!declined && view.words) || [], view.controls?.on);
  byId("results").replaceChildren(...cards.map((one) => card(one, words)));
  byId("results").classList.toggle("ranked", !view.verdict);
  byId("results").setAttribute("aria-busy", Boolean(pending));
  byId("notice").textContent = view.notice ? wordCause(view.notice, language) : "";
  byId("more").hidden = !view.more;
  byId("echoes").hidden = !view.echoes?.length;
  byId("alike").textContent = view.echoes?.map(({ text }) => text).join("、");
  byId("legend").hidden = !cards.length;
  const key = [mark(words.anchor, "anchor"), " ", mark(words.echo, "echo"), " ", words.rewriteScore];
  byId("legend").replaceChildren(...(view.verdict ? [words.checkScore, " ", "quality" in cards[0].gauges ? words.qualityScore : ""] : key));
}

// Only the latest question is answered, and the server drops the work for an earlier one.
async function ask(question, place = byId("status")) {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  draw();
  const view = await question(signal).catch((error) => ({ cause: causeOf(error) }));
  if (signal.aborted) return;
  pending = null;
  update({ view });
  draw();
  place.scrollIntoView({ block: "nearest" });
}

// `wishes` hold for this text alone: the word that was tapped, and leave to joke on a grave matter.
function askForPuns(text, { on, allow_sensitive } = {}) {
  const { form, register, max_added } = Object.fromEntries(options.map(({ name, value }) => [name, value || undefined]));
  const controls = { on, allow_sensitive, form, register, max_added: max_added && Number(max_added) };
  return ask((signal) => rewrite(text, controls, signal));
}

function askAgain(change) {
  return askForPuns(state.view.text, { ...state.view.controls, ...change });
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = byId("text").value;
  if (event.submitter === byId("check")) ask((signal) => check(text, signal));
  else askForPuns(text);
});

// Once the user types again, undoing the example would destroy the newer text.
byId("text").addEventListener("input", () => {
  update({ undo: undefined });
  byId("undo").hidden = true;
});

byId("text").addEventListener("keydown", (event) => {
  // Enter also confirms a kanji conversion. Safari ends the composition first, and tells only by the key code.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  byId(event.ctrlKey || event.metaKey ? "check" : "rewrite").click();
});

byId("options").addEventListener("change", () => {
  update({});
  if (state.view.text) askAgain({});
  else draw();
});

const examples = [...document.querySelectorAll("[data-example]")];
for (const button of examples) {
  button.addEventListener("click", () => {
    const typed = byId("text").value;
    const isOwn = typed.trim() && !examples.some((example) => example.textContent === typed);
    const undo = isOwn ? { values: state.values, view: state.view } : state.undo;
    byId("text").value = button.textContent;
    update({ undo });
    byId(button.dataset.example).click();
  });
}

byId("undo").addEventListener("click", () => {
  pending?.abort();
  pending = null;
  update({ ...state.undo, undo: undefined });
  fill();
  draw();
  byId("text").focus();
});

byId("words").addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  askAgain({ on: target.textContent === state.view.controls.on ? undefined : target.textContent });
});

byId("anyway").addEventListener("click", async () => {
  await askAgain({ allow_sensitive: true });
  byId("results").firstElementChild?.focus(); // the button is gone, and the keyboard's place would go with it
});

byId("more").addEventListener("click", async () => {
  if (pending) return; // the list is about to change
  await ask((signal) => another(state.view, signal), byId("legend"));
  if (!pending && state.view.notice && byId("more").hidden) byId("results").lastElementChild.focus();
});

byId("language").addEventListener("click", () => {
  language = language === "ja" ? "en" : "ja";
  remember("localStorage", "language", language);
  history.replaceState(null, "", location.pathname); // a ?lang= would overrule the choice at the next reload
  draw();
});

fill();
draw();
