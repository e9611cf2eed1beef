// Dialogs for what the bot learns at once: a name for a place, or an answer. Both show their effect while it is typed.

import { api } from "./api.js";
import { button, el, field, fill, form, hint, openDialog, select } from "./dom.js";
import { openEditor } from "./editor.js";

export const MAX_ANSWER_LENGTH = 1000;
const PREVIEW_DEBOUNCE_MS = 500;
const MAX_LISTED_COUNT = 8;

const splitText = (value, separator) => [value ?? []].flat().flatMap((text) => text.split(separator)).map((text) => text.trim()).filter(Boolean);
export const listExamples = (entry) => splitText(entry?.examples, "\n");
export const listKeywords = (entry) => splitText(entry?.keywords, ",");
export const getEntryTitle = (entry) => listExamples(entry)[0] ?? listKeywords(entry).join(", ");
export const removeMasks = (text) => text.replaceAll("***", " ").replace(/\s+/g, " ").trim();
export const capitalizeName = (name) => name.replace(/(?<=^|[\s-])(?!(?:де|ель|на|ла)[\s-])\p{L}/gu, (letter) => letter.toUpperCase());

/** Saves `changes`, and returns the response with a `summary` and a function that undoes them. */
export async function saveChanges(kind, changes, text) {
  const response = await api(`lessons/${kind}`, { changes, text });
  async function undo() {
    await api(`lessons/${kind}`, { changes: response.changes.map((change) => ({ old: change.new, new: change.old })).toReversed() });
    if (response.undo_id) await api("undo", { undo_id: response.undo_id });
  }
  const fixedCount = response.fixed_texts.length;
  const summary = changes.some((change) => change.new) ? "Збережено." : `Видалено: ${changes.length}.`;
  return { ...response, undo, summary: summary + (fixedCount ? ` Прибрано з черги: ${fixedCount}.` : "") };
}

/** `text` is the queued message that called for the name. `onSaved` gets the result of `saveChanges`. */
export function openAliasDialog({ old = null, text = "", onSaved }) {
  const name = el("input", { required: true, maxLength: 40, placeholder: "Наприклад: Кранево", value: capitalizeName(old?.name ?? "") });
  const place = el("input", { required: true, maxLength: 80, placeholder: "Наприклад: Варна", value: old?.place ?? "" });
  const forms = el("input", { placeholder: "Необовʼязково", value: old?.forms.join(", ") ?? "" });
  openOverrideDialog({
    kind: "alias",
    title: old ? "Змінити назву" : "Назва місця",
    fields: [
      el("div.pair", field("Клієнти пишуть (у називному відмінку)", name), field("Місто або код аеропорту", place)),
      field("Інші написання й відмінки, через кому", forms),
    ],
    readChange: () => name.value.trim() && place.value.trim() && { old, new: { name: name.value, place: place.value, forms: splitText(forms.value, ",") } },
    renderPreview: renderAliasPreview,
    text,
    onSaved,
  });
}

function renderAliasPreview({ place, forms, is_ambiguous, answered }) {
  const { genitive, accusative, locative, instrumental } = Object.fromEntries(Object.entries(forms).map(([key, value]) => [key, capitalizeName(value)]));
  return [
    el("div", el("b", `Бот шукатиме рейси: ${place}`),
      el("p.forms", [`до ${genitive}`, `в ${accusative}`, `у ${locative}`, `за ${instrumental}`].map((phrase) => el("span.tag.info", phrase))),
      hint("Якщо якийсь відмінок неправильний, допишіть правильний в «Інші написання».")),
    is_ambiguous && el("p.caution", "Це також звичайне слово або імʼя. Бот вважатиме його місцем лише там, де з речення ясно, що йдеться про місто."),
    renderTexts("Зрозуміє з черги", answered),
  ];
}

/** `questions` are added as examples. With `entries`, they may go to one of those instead of a new answer. */
export function openAnswerDialog({ old = null, fileAnswer = null, questions = [], entries = [], onSaved }) {
  const examples = el("textarea", { rows: 4, placeholder: "Чи працюєте ви в неділю?\nЯкий у вас графік?" });
  const answer = el("textarea", { rows: 3, required: true, maxLength: MAX_ANSWER_LENGTH, placeholder: "Працюємо щодня з 9 до 18." });
  const keywords = el("input", { maxLength: 300, placeholder: "Необовʼязково" });
  const options = entries.map(({ value }, index) => [String(index), getEntryTitle(value)]);
  const target = select([["", "Нова відповідь"], ...options], "");

  function loadEntry() {
    examples.value = [...listExamples(old), ...questions.map(removeMasks)].join("\n");
    keywords.value = listKeywords(old).join(", ");
    Object.assign(answer, { value: fileAnswer ?? old?.answer ?? "", readOnly: fileAnswer !== null });
  }

  target.oninput = () => {
    ({ value: old = null, file_answer: fileAnswer = null } = entries[target.value] ?? {});
    loadEntry();
  };
  loadEntry();
  function readChange() {
    const entry = { examples: splitText(examples.value, "\n"), keywords: keywords.value, answer: answer.value || "…" };
    return (entry.examples.length > 0 || entry.keywords.trim()) && { old, new: entry };
  }
  openOverrideDialog({
    kind: "answer",
    title: old ? "Змінити відповідь" : "Відповідь",
    fields: [
      entries.length > 0 && field("Куди додати", target),
      el("div", field("Приклади запитань, кожен з нового рядка", examples),
        hint("Три-пʼять різних формулювань. Перше клієнти бачать на кнопці, коли бот не певен.")),
      field(fileAnswer ? "Відповідь (її змінюють у файлі faq.yaml)" : "Відповідь", answer),
      field("Ключові слова або їхні початки, через кому", keywords),
    ],
    readChange,
    renderPreview: ({ answered, suggested, captured }) => [
      renderTexts("Відповість на повідомлення з черги", answered),
      renderTexts("Запропонує кнопкою", suggested),
      captured.length > 0 && el("div.caution", renderTexts("Перехопить запитання, що мають іншу відповідь", captured)),
    ],
    text: questions[0] ?? "",
    onSaved,
  });
}

function openOverrideDialog({ kind, title, fields, readChange, renderPreview, text, onSaved }) {
  const trialInput = el("input", { value: text, maxLength: 300, placeholder: "Напишіть, як клієнт…" });
  const preview = el("div.stack.preview");
  let debounceTimer;
  let requestCount = 0;

  async function loadPreview() {
    const [change, requestIndex] = [readChange(), ++requestCount];
    const content = change && await api(`lessons/${kind}/preview`, { ...change, text: trialInput.value }).then(
      (response) => [renderTrial(response.trial), renderPreview(response)],
      (error) => el("p.conflict", error.message));
    if (requestIndex === requestCount) fill(preview, content);
  }

  async function saveOverride() {
    clearTimeout(debounceTimer);
    const change = readChange();
    if (!change) throw new Error("Заповніть поля.");
    const result = await saveChanges(kind, [change], trialInput.value);
    if (result.trial) overrideForm.replaceWith(renderOutcome(result, dialog, onSaved));
    else dialog.close();
    await onSaved(result);
  }

  const overrideForm = form("stack.override", [fields, !text && field("Перевірити на повідомленні", trialInput), preview], "Зберегти", saveOverride);
  overrideForm.oninput = () => {
    clearTimeout(debounceTimer);
    debounceTimer = setTimeout(() => dialog.open && loadPreview(), PREVIEW_DEBOUNCE_MS);
  };
  const dialog = openDialog(title, text && el("p.said.words", text), overrideForm);
  loadPreview();
}

function renderOutcome({ trial, summary }, dialog, onSaved) {
  function correctMessage() {
    dialog.close();
    return openEditor({ text: trial.text, isOwnText: true, onSaved });
  }
  return el("div.stack", el("p", summary), renderTrial(trial),
    !trial.is_passed && hint("Змініть приклади чи написання в розділі «Знання» або виправте те, як модель читає це повідомлення."),
    el("div.line", button("Готово", () => dialog.close(), "primary"), !trial.is_passed && button("Виправити", correctMessage)));
}

function renderTrial(trial) {
  return trial && el("div.exchange",
    el("p", trial.is_passed ? el("span.tag.success", "працює") : el("span.tag.error", "на цьому повідомленні не працює")),
    el("p.bubble.traveller", trial.text), el("p.bubble", trial.reply));
}

function renderTexts(title, texts) {
  const restCount = texts.length - MAX_LISTED_COUNT;
  return texts.length > 0 && el("div", el("b", `${title} · ${texts.length}`),
    el("ul", texts.slice(0, MAX_LISTED_COUNT).map((text) => el("li", text)), restCount > 0 && el("li", `і ще ${restCount}`)));
}
