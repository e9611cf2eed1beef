// What works at once: the agency's answers, and its names for places.

import { api } from "./api.js";
import { button, card, el, fill, hint } from "./dom.js";
import { createUndoBar, renderSelectableList } from "./selection.js";
import { capitalizeName, getEntryTitle, listExamples, listKeywords, openAliasDialog, openAnswerDialog, saveChanges } from "./teach.js";

export async function renderOverridesView() {
  const [answerList, aliasList] = [el("div"), el("div")];
  const search = el("input", { type: "search", ariaLabel: "Пошук", placeholder: "Пошук серед відповідей і назв", oninput: renderLists });
  const undoBar = createUndoBar(loadOverrides);
  let overrides;

  async function loadOverrides() {
    overrides = await api("lessons");
    renderLists();
  }

  function onSaved({ summary, undo }) {
    undoBar.show(summary, undo);
    return loadOverrides();
  }

  function renderLists() {
    fill(answerList, renderList("answer", overrides.answers, renderAnswer, (row) => openAnswerDialog({ old: row.value, fileAnswer: row.file_answer, onSaved })));
    fill(aliasList, renderList("alias", overrides.aliases, renderAlias, (row) => openAliasDialog({ old: row.value, onSaved })));
  }

  function renderList(kind, rows, renderContent, editRow) {
    const query = search.value.trim().toLowerCase();
    const matches = rows.filter(({ value, place }) => [place, ...Object.values(value)].join(" ").toLowerCase().includes(query));
    const deleteRows = (deleted) => saveChanges(kind, deleted.map(({ value }) => ({ old: value }))).then(onSaved).finally(loadOverrides);
    const renderRow = (row) => [renderContent(row), [button("Змінити", () => editRow(row)), button("Видалити", () => deleteRows([row]), "quiet")]];
    return renderSelectableList(matches, renderRow, [["Видалити", deleteRows]], rows.length ? "Нічого не знайдено." : "Поки що немає.");
  }

  await loadOverrides();
  return el("div.stack", search,
    el("div.pair.overrides",
      card(["Відповіді", button("Додати відповідь", () => openAnswerDialog({ onSaved }), "primary")],
        hint("Бот упізнає запитання за змістом прикладів або за ключовими словами. Зміни діють одразу."), answerList),
      card(["Назви місць", button("Додати назву", () => openAliasDialog({ onSaved }), "primary")],
        hint("Як ваші клієнти називають міста й курорти, і куди до них летіти."), aliasList)),
    undoBar.node);
}

function renderAnswer({ value, file_answer }) {
  const [examples, keywords] = [listExamples(value), listKeywords(value)];
  const details = [examples.length > 0 && `прикладів: ${examples.length}`, examples.length > 0 && keywords.length > 0 && `ключові слова: ${keywords.join(", ")}`];
  return [
    el("b", getEntryTitle(value)),
    el("p.answer", file_answer ?? value.answer),
    el("small", file_answer && el("span.tag", "відповідь із faq.yaml"), details.filter(Boolean).join(" · ")),
  ];
}

function renderAlias({ value, place }) {
  return [el("b", capitalizeName(value.name)), el("p", place), value.forms.length > 0 && el("small", value.forms.map(capitalizeName).join(", "))];
}
