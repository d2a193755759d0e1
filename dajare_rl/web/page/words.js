// Everything that the page says, in each language.

export const WORDS = {
  ja: {
    otherLanguage: "English",
    lead: "意味はそのまま、文をダジャレに。",
    label: "日本語の文",
    rewrite: "ダジャレにする",
    check: "ダジャレか判定",
    keys: "Enter でダジャレに、Ctrl+Enter で判定、Shift+Enter で改行",
    examples: "例",
    working: "考え中…",
    candidates: (count) => `候補 ${count} 件`,
    more: "もっと見る",
    pun: "ダジャレです",
    noPun: "ダジャレではなさそうです",
    score: "スコア",
    anchor: "元の言葉",
    echo: "掛けた言葉",
    rewriteScore: "スコアは、読んだ人がダジャレとして認める見込みです（モデルの推定、0〜1）。",
    checkScore: "スコアは、この文がダジャレである見込みです（モデルの推定、0〜1）。",
    copy: "コピー",
    copied: "コピーしました",
    selected: "選択しました",
    api: "ボット向け JSON API",
    apiGenerate: "文をダジャレにします。",
    apiDetect: "ダジャレかどうかを判定します。",
    apiFields: "1 件なら text、複数なら texts を application/json で送ります。全項目の説明：",
    privacy: "入力した文はこのサーバーにだけ送られ、ファイルやログには残りません。",
  },
  en: {
    otherLanguage: "日本語",
    lead: "Turn a Japanese sentence into a pun that keeps its meaning.",
    label: "A Japanese sentence",
    rewrite: "Make a pun",
    check: "Is it a pun?",
    keys: "Enter makes a pun, Ctrl+Enter checks, Shift+Enter starts a new line",
    examples: "Try",
    working: "Thinking…",
    candidates: (count) => (count === 1 ? "1 candidate" : `${count} candidates`),
    more: "Show more",
    pun: "That is a pun",
    noPun: "That does not look like a pun",
    score: "Score",
    anchor: "anchor",
    echo: "echo",
    rewriteScore: "The score is the model's estimate, from 0 to 1, that a reader accepts the pun.",
    checkScore: "The score is the model's estimate, from 0 to 1, that this is a pun.",
    copy: "Copy",
    copied: "Copied",
    selected: "Selected",
    api: "JSON API for bots",
    apiGenerate: "rewrites a sentence into puns.",
    apiDetect: "tells whether a sentence is a pun.",
    apiFields: "Send text for one sentence or texts for several, as application/json. Every field is described in",
    privacy: "Your text goes only to this server, which writes it to no file or log.",
  },
};

// The server words its causes in English. One that is not listed here is shown as it came.
const JAPANESE_CAUSES = [
  [/is empty/, "文を入力してください。"],
  [/not Japanese/, "日本語の文を入力してください。"],
  [/.*limit (?:is|of) ([\d,]+).*/, "長すぎます。$1 文字以内にしてください。"],
  [/too long for the model/, "一文が長すぎます。句点（。）で区切ってください。"],
  [/too large/i, "長すぎます。短くしてください。"],
  [/damaged/, "読み取れない文字が含まれています。"],
  [/no known phrase/, "この文の言葉に掛けられるネタが見つかりませんでした。別の文で試してください。"],
  [/no rewrite/, "うまいダジャレができませんでした。別の文で試してください。"],
  [/busy/, "混み合っています。少し待ってから、もう一度試してください。"],
  [/stopping|does not answer/, "サーバーにつながりません。dajare serve が動いているか確認してください。"],
];

export function wordCause(cause, language) {
  const [pattern, japanese] = JAPANESE_CAUSES.find(([pattern]) => pattern.test(cause)) ?? [];
  if (language === "ja" && pattern) return cause.match(pattern)[0].replace(pattern, japanese);
  return `${cause[0].toUpperCase()}${cause.slice(1)}.`;
}
