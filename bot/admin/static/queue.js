// Messages that the bot probably misunderstood, each with its context.

import { api } from "./api.js";
import { button, card, el, fill, formatTime, hint, slice, switcher } from "./dom.js";
import { openEditor } from "./editor.js";
import { REASONS, getFieldName } from "./names.js";
import { createUndoBar, renderSelectableList } from "./selection.js";
import { MAX_ANSWER_LENGTH, getEntryTitle, listExamples, openAliasDialog, openAnswerDialog, removeMasks, saveChanges } from "./teach.js";
import { loadViewState, saveViewState } from "./view_state.js";

const FILTER_TITLES = { all: "Усі", questions: "Запитання", places: "Місця", other: "Інше" };
const FILTERS_BY_REASON = { unanswered: "questions", refused: "questions", proposed: "questions", unknown_place: "places" };
const REASON_TONES = { unknown_place: "warning", not_understood: "error", unanswered: "info", refused: "info", proposed: "success" };

const getFilter = (item) => FILTERS_BY_REASON[item.reason] ?? "other";

export async function renderQueueView() {
  const content = el("div");
  const undoBar = createUndoBar(loadQueue);
  const state = loadViewState("queue", { filter: "all" });

  async function loadQueue() {
    const { items, max_count, retention_days } = await api("queue");
    const filterItems = (filter) => items.filter((item) => filter === "all" || getFilter(item) === filter);
    const options = Object.entries(FILTER_TITLES).map(([filter, title]) => [filter, `${title} · ${filterItems(filter).length}`]);
    const actions = [["Пропустити", discardItems], ["Спільна відповідь", addAnswer]];
    fill(content, card(["Не зрозуміло", button("Оновити", recheckQueue)],
      hint(`Повідомлення, яких бот, схоже, не зрозумів: до ${max_count} за останні ${retention_days} днів. Замість імен стоїть ***, а анкета пасажира сюди не потрапляє.`),
      el("div.line", switcher(options, state.filter, selectFilter)),
      renderSelectableList(filterItems(state.filter), renderItem, actions, items.length ? "Таких повідомлень немає." : "Черга порожня.")));
  }

  function selectFilter(filter) {
    saveViewState("queue", Object.assign(state, { filter }));
    return loadQueue();
  }

  function showChange({ summary, undo }) {
    undoBar.show(summary, undo);
    return loadQueue();
  }

  async function recheckQueue() {
    const { fixed_texts, undo_id } = await api("queue/recheck", {});
    if (undo_id) undoBar.show(`Бот уже розуміє, тож прибрано з черги: ${fixed_texts.length}.`, () => api("undo", { undo_id }));
    await loadQueue();
  }

  async function discardItems(items) {
    const { undo_id } = await api("discard", { rows: Object.fromEntries(items.map(({ text, until }) => [text, until])) });
    await showChange({ summary: `Пропущено: ${items.length}.`, undo: () => api("undo", { undo_id }) });
  }

  async function addAnswer(items) {
    openAnswerDialog({ questions: items.map(({ text }) => text), entries: (await api("lessons")).answers, onSaved: showChange });
  }

  /** An entry of faq.yaml is extended by a staff entry with the same first example. */
  async function acceptProposal({ text, proposed_entry: entry }) {
    const getKey = (value) => listExamples(value)[0] ?? value.answer;
    const old = (await api("lessons")).answers.map(({ value }) => value).find((value) => getKey(value) === getKey(entry));
    const base = old ?? { examples: listExamples(entry).slice(0, 1), answer: slice(entry.answer, 0, MAX_ANSWER_LENGTH) };
    await showChange(await saveChanges("answer", [{ old, new: { ...base, examples: [...listExamples(base), removeMasks(text)] } }]));
  }

  function renderItem(item) {
    const { text, reason, count, until, prompt, route, reply, next_message, proposed_entry, has_correction } = item;
    const details = [
      formatTime(until),
      count > 1 && `клієнтів: ${count}`,
      route.some(Boolean) && route.map((place) => place ?? "…").join(" → "),
      prompt && `бот питав: ${getFieldName(prompt)}`,
    ];
    const primaryFilter = proposed_entry ? null : getFilter(item);
    const getKind = (filter) => (filter === primaryFilter ? "primary" : "");
    const renderTurn = (speaker, message) => message && el("p.turn", el("small", speaker), el("span", message));
    return [
      [
        el("p.said", text),
        el("small", el(`span.tag.${REASON_TONES[reason] ?? ""}`, REASONS[reason]),
          has_correction && el("span.tag", "виправлення збережено"), details.filter(Boolean).join(" · ")),
        renderTurn("Бот", reply), renderTurn("Далі", next_message), renderTurn("Обрано", proposed_entry && getEntryTitle(proposed_entry)),
      ],
      [
        proposed_entry && button("Додати як приклад", () => acceptProposal(item), "primary"),
        button("Додати відповідь", () => addAnswer([item]), getKind("questions")),
        button("Додати назву", () => openAliasDialog({ text, onSaved: showChange }), getKind("places")),
        button("Виправити", () => openEditor({ text, onSaved: showChange }), getKind("other")),
        button("Пропустити", () => discardItems([item]), "quiet"),
      ],
    ];
  }

  await recheckQueue();
  return el("div.stack", content, undoBar.node);
}
