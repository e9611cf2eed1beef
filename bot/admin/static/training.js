// The corrections, retraining the model on them, and the choice of the model in use.

import { api } from "./api.js";
import { button, card, el, fill, hint, openDialog, table, toast } from "./dom.js";
import { openEditor } from "./editor.js";
import { createJobPanel } from "./job.js";
import { renderMarkedText } from "./marked.js";
import { describeLabels } from "./names.js";
import { createPagedQuery } from "./paging.js";
import { createUndoBar, renderSelectableList } from "./selection.js";

const SHIPPED_TITLE = "Початкова модель";
const REGRESSIONS = {
  dev: "Вона помиляється на контрольних прикладах помітно частіше. Перевірте, чи немає помилок у виправленнях.",
  corrections: "Вона правильно читає менше ваших виправлень.",
};

export async function renderTrainingView(actor) {
  const [models, correctionCount, correctionList] = [el("div.stack"), el("span"), el("div")];
  const corrections = createPagedQuery("corrections", {}, "Пошук серед виправлень", renderCorrections);
  const undoBar = createUndoBar(() => corrections.loadPage());
  let status = await api("model");

  async function reloadView() {
    status = await api("model");
    fill(models, renderModels(status, actor, reloadView));
    await corrections.loadPage();
  }

  function renderControls() {
    if (status.is_pinned) return hint("Модель задано в налаштуванні LELEKA_MODEL, тому навчати її звідси не можна.");
    if (!status.can_train) {
      return el("p.caution", "Для навчання бракує додаткових пакетів. Їх один раз установлює на сервері команда ",
        el("code", "./run setup train"), ". Відповіді й назви працюють і без них.");
    }
    const startTraining = () => api("model/train", {}).then(job.refresh);
    return actor.is_admin ? el("div.line", button("Навчити модель", startTraining, "primary")) : hint("Навчання запускає адміністратор.");
  }

  function showChange({ summary, undo }) {
    undoBar.show(summary, undo);
    return corrections.loadPage();
  }

  async function deleteCorrections(rows) {
    const etags = Object.fromEntries(rows.map(({ text, etag }) => [text, etag]));
    const { undo_id } = await api("corrections/delete", { etags }).finally(() => corrections.loadPage());
    undoBar.show(`Видалено: ${rows.length}.`, () => api("undo", { undo_id }));
  }

  function renderCorrections({ rows, total }) {
    const renderRow = (row) => [
      [renderMarkedText(row.text, row.spans),
        el("small", row.is_learnt ? el("span.tag.success", "модель знає") : el("span.tag.warning", "чекає навчання"), describeLabels(row.intent, row.act.split("+")))],
      [button("Змінити", () => openEditor({ text: row.text, onSaved: showChange })), button("Видалити", () => deleteCorrections([row]), "quiet")],
    ];
    correctionCount.textContent = `Ваші виправлення · ${total}`;
    corrections.search.hidden = !total;
    const emptyText = total ? "Нічого не знайдено." : "Виправлень ще немає. Їх роблять кнопкою «Виправити» в розділах «Черга» та «Чат».";
    fill(correctionList, renderSelectableList(rows, renderRow, [["Видалити", deleteCorrections]], emptyText));
  }

  const job = await createJobPanel("nlu_training", { renderControls, onFinished: reloadView });
  await reloadView();
  return el("div.stack",
    el("div.pair.training",
      el("div.stack",
        card("Навчання", hint("Навчання триває від кількох хвилин, а бот тим часом працює. Нова модель запрацює, лише коли ви її ввімкнете."), job.node),
        models),
      card(correctionCount, corrections.search, correctionList, corrections.pager)),
    undoBar.node);
}

function renderModels({ is_history_corrupt, is_pinned, promotions, inactive }, actor, reload) {
  const canSwitch = actor.is_admin && !is_pinned;
  if (is_history_corrupt) {
    return card("Модель",
      el("div.stack", el("p.conflict", "Список моделей пошкоджено. Після перезапуску або відновлення працюватиме початкова модель, а ваші можна буде ввімкнути знову."),
        canSwitch && el("div.line", button("Відновити список", () => api("model/rebuild", {}).finally(reload)))));
  }
  const active = is_pinned ? null : promotions.at(-1);
  const activeTitle = is_pinned ? "Модель із налаштування LELEKA_MODEL" : active?.title ?? SHIPPED_TITLE;
  const previousTitle = promotions.at(-2)?.title ?? SHIPPED_TITLE;

  async function switchModel(path, question, newTitle, body) {
    if (question && !confirm(question)) return;
    await api(`model/${path}`, { active: active?.name ?? null, ...body }).finally(reload);
    toast(`Тепер працює: ${newTitle}.`);
  }

  const rollBack = () => switchModel("rollback", `Вимкнути «${activeTitle}» і повернути «${previousTitle}»? Вимкнену можна буде ввімкнути знову.`, previousTitle);

  function renderInactiveModel(model) {
    const { name, title, regression } = model;
    const promote = () => switchModel("promote", regression && `${REGRESSIONS[regression]} Усе одно ввімкнути «${title}»?`, title, { name, is_forced: Boolean(regression) });
    return card([title, el("span.tag", "вимкнена")], renderComparison(model),
      regression && el("p.conflict", REGRESSIONS[regression]),
      el("div.line.actions", canSwitch && button("Увімкнути", promote, regression ? "danger" : "primary"), button("Що зміниться", () => openDifferences(model))));
  }

  return [
    card([activeTitle, el("span.tag.success", "працює")], active && renderComparison(active),
      active && canSwitch && el("div.line.actions", button(`Повернути «${previousTitle}»`, rollBack, "danger"))),
    inactive.map(renderInactiveModel),
  ];
}

function renderComparison({ comparison, author }) {
  const listCells = (title, { total, current, candidate }) => [`${title}, із ${total}`, current, el(`b.${candidate > current ? "better" : ""}`, candidate)];
  return [
    comparison && table(["Без помилок", "Було", "Стало"], [listCells("ваші виправлення", comparison.corrections), listCells("контрольні приклади", comparison.dev)]),
    author && hint(`Хто запустив навчання: ${author}.`),
  ];
}

async function openDifferences({ name, title }) {
  const rows = await api(`model/differences/${encodeURIComponent(name)}`);
  const renderReading = (caption, { text, spans, intents, acts, is_correct }) =>
    el("div", el("small", el(`span.tag.${is_correct ? "success" : "error"}`, `${caption}: ${is_correct ? "правильно" : "помилка"}`),
      describeLabels(intents[0][0], acts.map(([act]) => act))), renderMarkedText(text, spans));
  openDialog(title,
    hint(rows.length ? "Ваші виправлення, які теперішня або ця модель читає неправильно." : "Обидві моделі читають усі ваші виправлення правильно."),
    el("div.list", rows.map(({ before, after }) => el("article.pair", renderReading("зараз", before), renderReading("буде", after)))));
}
