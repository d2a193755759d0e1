// Users' text enters the page only as text nodes.

import { WORDS, wordCause } from "./words.js";

const FEW = 5;
const MANY = 12;
const byId = (id) => document.getElementById(id);

let language = new URLSearchParams(location.search).get("lang") ?? navigator.language.slice(0, 2);
if (!Object.hasOwn(WORDS, language)) language = "en";
// What the output shows: nothing, {working}, {cause}, {source, candidates, more} or {detection}.
let view = {};
let pending = new AbortController();

async function post(path, body, signal) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal };
  const response = await fetch(`api/${path}`, request).catch(() => {
    throw new Error("the server does not answer; check that dajare serve is running");
  });
  const isJson = response.headers.get("Content-Type") === "application/json";
  const answer = isJson ? await response.json() : { error: (await response.text()) || `error ${response.status}` };
  if (answer.error) throw new Error(answer.error);
  return answer;
}

async function rewrite(text, signal, n = FEW) {
  const { source, candidates, reason } = await post("generate", { text, n }, signal);
  if (reason) return { cause: reason };
  const { results } = await post("detect", { texts: candidates.map((candidate) => candidate.text) }, signal);
  const read = candidates.map((candidate, index) => ({ ...candidate, reading: results[index].reading }));
  return { source, candidates: read, more: n === FEW && read.length === FEW };
}

async function check(text, signal) {
  return { detection: await post("detect", { text }, signal) };
}

// Only the latest question is answered, and the server drops the work for an earlier one.
async function ask(question) {
  pending.abort();
  const { signal } = (pending = new AbortController());
  show({ ...view, cause: undefined, working: true });
  const answer = await question(signal).catch((error) => ({ cause: error.message }));
  if (signal.aborted) return;
  show(answer);
  byId("status").scrollIntoView({ block: "nearest" });
}

function mark(text, className) {
  return Object.assign(document.createElement("mark"), { textContent: text, className });
}

// Spans count code points, and a string's own indices count an emoji twice. The two spans may overlap.
function marked(text, spans) {
  const characters = Array.from(text);
  const cuts = [...new Set([0, ...spans.flat(), characters.length])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const piece = characters.slice(cuts[index], end).join("");
    const roles = ["anchor", "echo"].filter((_, n) => spans[n] && spans[n][0] < end && end <= spans[n][1]);
    return roles.length ? mark(piece, roles.join(" ")) : piece;
  });
}

function card({ text, spans, reading, score }) {
  const item = byId("card").content.firstElementChild.cloneNode(true);
  const sentence = item.querySelector(".sentence");
  sentence.append(...marked(text, spans));
  item.querySelector(".reading").textContent = reading;
  item.querySelector("meter").value = score;
  item.querySelector(".score").textContent = score.toFixed(2);
  item.querySelector(".copy").addEventListener("click", async ({ currentTarget: button }) => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = WORDS[language].copied;
    } catch {
      // Over plain HTTP from another machine, as from a phone, a page has no clipboard.
      getSelection().selectAllChildren(sentence);
      button.textContent = WORDS[language].selected;
    }
    setTimeout(() => (button.textContent = WORDS[language].copy), 2000);
  });
  return item;
}

function heading({ working, cause, candidates, detection }, words) {
  if (working) return words.working;
  if (cause) return wordCause(cause, language);
  if (detection) return detection.is_pun ? words.pun : words.noPun;
  return candidates ? words.candidates(candidates.length) : "";
}

function show(next) {
  view = next;
  const words = WORDS[language];
  const items = view.candidates ?? (view.detection ? [view.detection] : []);
  byId("status").textContent = heading(view, words);
  byId("status").classList.toggle("cause", Boolean(view.cause));
  byId("results").replaceChildren(...items.map(card));
  byId("results").classList.toggle("ranked", Boolean(view.candidates));
  byId("results").setAttribute("aria-busy", Boolean(view.working));
  byId("more").hidden = !view.more;
  byId("legend").hidden = !items.length;
  const key = [mark(words.anchor, "anchor"), " ", mark(words.echo, "echo"), " ", words.rewriteScore];
  byId("legend").replaceChildren(...(view.candidates ? key : [words.checkScore]));
  document.documentElement.lang = language;
  byId("language").lang = language === "ja" ? "en" : "ja";
  for (const element of document.querySelectorAll("[data-word]")) element.textContent = words[element.dataset.word];
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  const question = event.submitter === byId("check") ? check : rewrite;
  ask((signal) => question(byId("text").value, signal));
});

byId("text").addEventListener("keydown", (event) => {
  // Enter also confirms a kanji conversion. Safari ends the composition first, and tells only by the key code.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  byId(event.ctrlKey || event.metaKey ? "check" : "rewrite").click();
});

for (const button of document.querySelectorAll("[data-example]")) {
  button.addEventListener("click", () => {
    byId("text").value = button.textContent;
    byId(button.dataset.example).click();
  });
}

byId("more").addEventListener("click", async () => {
  const { source } = view;
  await ask((signal) => rewrite(source, signal, MANY));
  if (view.working) return;
  // The button is gone, and the keyboard's place would go with it.
  (byId("results").children[FEW] ?? byId("results").lastElementChild)?.focus();
});

byId("language").addEventListener("click", () => {
  language = language === "ja" ? "en" : "ja";
  history.replaceState(null, "", `?lang=${language}`);
  show(view);
});

show(view);
