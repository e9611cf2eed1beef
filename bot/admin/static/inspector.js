// What the bot made of one message.

import { bar, button, card, el, empty, hint, percent, toast } from "./dom.js";
import { openEditor } from "./editor.js";
import { renderMarkedText } from "./marked.js";
import { POLARITIES, formatValue, getActName, getActionName, getFieldName, getIntentName } from "./names.js";

const LOW_CONFIDENCE = 0.7;
const MIN_SHOWN_CONFIDENCE = 0.05;

export const inspect = (turn) => [renderUnderstanding(turn ?? {}), renderTrip(turn?.trip ?? []), renderChoices(turn?.choices ?? [])];

function renderRow(name, value, confidence = null) {
  const gauge = confidence !== null && [bar(confidence, confidence < LOW_CONFIDENCE ? "low" : ""), el("span.figure", percent(confidence))];
  return el(`div.row.${gauge ? "" : "wide"}`, el("span.name", name), el("b", value), gauge);
}

/** Where a rule or an answer overrides the model, the model's reading is folded away. */
function renderUnderstanding({ reading, frame }) {
  if (!frame) return card("Що зрозумів бот", empty("Тут буде розбір написаного. Кнопки й команди модель не читає."));
  const correct = () => openEditor({ text: reading.text, context: reading.context, isOwnText: true, onSaved: ({ summary }) => toast(summary) });
  const title = ["Що зрозумів бот", reading && button("Виправити", correct)];
  if (reading && !frame.is_revised) return card(title, renderReading(reading), frame.values.map(renderValue));
  return card(title,
    frame.answer ? renderRow("відповідь на", frame.answer) : frame.acts.map((act) => renderRow("клієнт", getActName(act))),
    frame.values.map(renderValue),
    reading && el("details", el("summary", "Як це прочитала модель до уточнення"), renderReading(reading)));
}

function renderReading({ text, spans, intents, acts }) {
  const shownIntents = intents.filter(([, confidence], index) => index === 0 || confidence >= MIN_SHOWN_CONFIDENCE);
  return [
    renderMarkedText(text, spans),
    shownIntents.map(([intent, confidence], index) => renderRow(index ? "або" : "запит", getIntentName(intent), confidence)),
    acts.map(([act, confidence], index) => renderRow(index ? "а також" : "клієнт", getActName(act), confidence)),
  ];
}

function renderValue({ slot, value, stance, is_resolved }) {
  const note = stance !== "wanted" ? POLARITIES[stance] : !is_resolved && "не розпізнано";
  return renderRow(getFieldName(slot), [formatValue(value), note && ` (${note})`]);
}

function renderTrip(fields) {
  const rows = fields.map(({ field, value, confidence }) => renderRow(getFieldName(field), formatValue(value), confidence));
  return card("Подорож", rows.length ? rows : empty("Поки нічого не відомо."));
}

function renderChoices(choices) {
  if (!choices.length) return card("Вибір дії", empty("Вибирати не довелося."));
  return card("Вибір дії", choices.map(renderChoice), hint("Що вища оцінка, то кращого завершення розмови чекає бот."));
}

function renderChoice({ action, values }) {
  const numbers = values.map(([, value]) => value);
  const floor = Math.min(0, ...numbers) - 1;
  const range = Math.max(...numbers) - floor;
  const renderOption = ([name, value]) =>
    el(`div.row.option.${name === action ? "taken" : ""}`, el("span", { title: name }, getActionName(name)),
      value !== null && [bar((value - floor) / range), el("span.figure", value.toFixed(1).replace(".", ","))]);
  return el("div.choice", values.map(renderOption));
}
