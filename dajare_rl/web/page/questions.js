// What the page asks the server. Each question gives a view, which is plain data: see `state` in page.js.

const FIRST = 5;
const PLAIN_REFUSALS = { 413: "the text is too large", 503: "the server is busy; try again shortly" };

// A fault that is worded for the user. Any other is the browser's, in the browser's own words.
class Cause extends Error {}

export function causeOf(error) {
  return error instanceof Cause ? error.message : "the server's answer was broken; try again";
}

async function post(path, body, signal) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal };
  const response = await fetch(`api/${path}`, request).catch(() => {
    throw new Cause("the server does not answer; check that dajare serve is running");
  });
  const isJson = response.headers.get("Content-Type") === "application/json";
  if (!isJson && response.status in PLAIN_REFUSALS) throw new Cause(PLAIN_REFUSALS[response.status]);
  const answer = await response.json();
  if (answer.error) throw new Cause(answer.error);
  return answer;
}

// A card shows only the sentences that hold the pun. Spans count code points, and so does Array.from.
function excerpt({ text, spans, score }, sentences) {
  const [first, last] = [Math.min(...spans.flat()), Math.max(...spans.flat())];
  const changed = sentences.filter(({ span }) => first < span[1] && span[0] < last);
  const start = changed[0] === sentences[0] ? 0 : changed[0].span[0];
  const end = changed.at(-1) === sentences.at(-1) ? undefined : changed.at(-1).span[1];
  return {
    text,
    shown: Array.from(text).slice(start, end).join(""),
    spans: spans.map((span) => span.map((place) => place - start)),
    reading: changed.map(({ reading }) => reading).join(" "),
    gauges: { sayable: score },
  };
}

async function generate(body, signal) {
  const { candidates, reason } = await post("generate", body, signal);
  if (reason) return { cards: [], cause: reason };
  const { results } = await post("parse", { texts: candidates.map(({ text }) => text) }, signal);
  return { cards: candidates.map((candidate, index) => excerpt(candidate, results[index].sentences)) };
}

// A bare word is a topic, and gets puns that stand alone. What sounds like the word in question is listed too.
export async function rewrite(text, controls, signal) {
  const { words, is_topic } = await post("parse", { text }, signal);
  const subject = is_topic ? { about: text.trim() } : { text };
  const { cards, cause } = await generate({ ...subject, ...controls, n: FIRST }, signal);
  const word = !/^declined/.test(cause) && (subject.about ?? controls.on);
  // The puns are worth showing without that list.
  const { echoes } = word ? await post("echoes", { word }, signal).catch(() => ({})) : {};
  return { text, subject, controls, words: is_topic ? [] : words, cards, cause, echoes, more: cards.length === FIRST };
}

// The view with one more pun at its end. Whatever goes wrong, the puns that it has stay.
export async function another(view, signal) {
  const body = { ...view.subject, ...view.controls, n: 1, exclude: view.cards.map(({ text }) => text) };
  try {
    const { cards, cause } = await generate(body, signal);
    return { ...view, cards: [...view.cards, ...cards], more: !cause, notice: cause && "there are no more puns" };
  } catch (error) {
    return { ...view, notice: causeOf(error) };
  }
}

export async function check(given, signal) {
  await post("parse", { text: given }, signal); // it refuses a text that is not Japanese, which `detect` scores 0
  const { text, is_pun, score, reading, spans, sensitive } = await post("detect", { text: given }, signal);
  // A joke on a grave matter gets no mark, and a verdict is worth showing without one, as for a text too long to rate.
  const { quality } = is_pun && !sensitive ? await post("rate", { text }, signal).catch(() => ({})) : {};
  const gauges = quality === undefined ? { punScore: score } : { punScore: score, quality };
  const verdict = is_pun ? (sensitive ? "gravePun" : "pun") : "noPun";
  return { verdict, cards: [{ text, shown: text, spans: [...spans], reading, gauges }] };
}
