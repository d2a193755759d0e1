// A pun as an item of the list. Users' text enters the page only as text nodes.

const fromTemplate = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

export function mark(text, className) {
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

function gauge(name, value) {
  const label = fromTemplate("gauge");
  label.querySelector(".name").textContent = name;
  label.querySelector("meter").value = value;
  label.querySelector(".score").textContent = label.querySelector("meter").value.toFixed(2);
  return label;
}

export function card({ text, shown, spans, reading, gauges }, words) {
  const item = fromTemplate("card");
  const [sentence, button] = [item.querySelector(".sentence"), item.querySelector(".copy")];
  const label = shown === text ? words.copy : words.copyAll;
  sentence.append(...marked(shown, spans));
  item.querySelector(".reading").textContent = reading;
  item.querySelector(".gauges").append(...Object.entries(gauges).map(([name, value]) => gauge(words[name], value)));
  button.textContent = label;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = words.copied;
    } catch {
      // Over plain HTTP from another machine, as from a phone, a page has no clipboard.
      if (shown !== text) sentence.textContent = text;
      getSelection().selectAllChildren(sentence);
      button.textContent = words.selected;
    }
    setTimeout(() => (button.textContent = label), 2000);
  });
  return item;
}
