// Correcting a message by clicking: words first, then what they are.

import { api } from "./api.js";
import { button, el, field, fill, hint, openDialog, select, slice, switcher } from "./dom.js";
import { describeSpan, getTone } from "./marked.js";
import { POLARITIES, SCOPES, getActName, getIntentName, getSlotName } from "./names.js";

const COMMON_SLOTS = [
  "fromloc.city_name", "toloc.city_name", "city_name", "depart_date.day_number", "depart_date.month_name",
  "depart_date.day_name", "party.total", "airline_name",
];
const DEFAULT_ATTRIBUTES = { stance: "wanted", scope: "trip" };

/** Starts from the saved correction of `text`, or else from the model's prediction. */
export async function openEditor({ text, context = null, isOwnText = false, onSaved }) {
  const { words, labels, saved, ...prediction } = await api("read", { text, context });
  const draft = new Draft(words, saved?.spans ?? prediction.spans);
  const acts = saved?.act.split("+") ?? prediction.acts.map(([name]) => name);
  const intent = selectLabel(labels.intents, getIntentName, saved?.intent ?? prediction.intents[0][0]);
  const act = selectLabel(labels.acts, getActName, acts[0]);
  const otherActs = (acts.length > 1 ? acts.slice(1) : [""]).map((name) => selectLabel(labels.acts, getActName, name, "нічого"));
  const [sentence, tools] = [el("div.words"), el("div.tools")];

  /** Wraps `change` so that the editor is rendered again, with the focus on the same word. */
  const createHandler = (change) => (value) => {
    const focusedIndex = [...sentence.querySelectorAll("button")].indexOf(document.activeElement);
    change(value);
    renderDraft();
    sentence.querySelectorAll("button")[focusedIndex]?.focus();
  };

  function renderDraft() {
    const renderWord = (index) =>
      el("button.word", { ariaPressed: String(draft.isSelected(index)), onclick: createHandler(() => draft.selectWord(index)) },
        slice(text, ...words[index]));
    fill(sentence, draft.groupWords().map(({ span, indexes }) =>
      span ? el(`mark.${getTone(span.slot)}.${span.stance}`, el("span", indexes.map(renderWord)), el("small", describeSpan(span)))
           : indexes.map(renderWord)));
    fill(tools, draft.selection ? renderTools() : hint("Клацніть слово. Щоб позначити кілька, клацніть перше й останнє."));
  }

  function renderTools() {
    const setSlot = createHandler((slot) => draft.setSlot(slot));
    const otherSlot = selectLabel(labels.slots, getSlotName, "", "інше…");
    Object.assign(otherSlot, { ariaLabel: "Інша позначка", onchange: () => setSlot(otherSlot.value) });
    const renderSwitcher = (title, attribute, names, allowed) => allowed.length > 1 && el("div.line", title,
      switcher(Object.entries(names).filter(([value]) => allowed.includes(value)), draft.attributes[attribute],
        createHandler((value) => draft.setAttribute(attribute, value))));
    const slots = COMMON_SLOTS.filter((slot) => labels.slots.includes(slot));
    return [
      el("div.line", slots.map((slot) => button(getSlotName(slot), () => setSlot(slot), getTone(slot))), otherSlot,
        button("Без позначки", () => setSlot(null), "quiet")),
      renderSwitcher("Клієнт цього", "stance", POLARITIES, labels.stances),
      renderSwitcher("Це сказано", "scope", SCOPES, labels.scopes),
    ];
  }

  async function saveCorrection() {
    const chosenActs = new Set([act, ...otherActs].map((control) => control.value).filter(Boolean));
    const correction = { text, context, intent: intent.value, act: [...chosenActs].join("+"), spans: draft.spans };
    const { undo_id } = await api("correct", { correction, is_own_text: isOwnText, etag: saved?.etag });
    dialog.close();
    await onSaved({ summary: "Збережено. Модель вивчить це після навчання.", undo: () => api("undo", { undo_id }) });
  }

  renderDraft();
  const dialog = openDialog("Виправлення", sentence, tools,
    el("div.labels", field("Запит", intent), field("Клієнт", act), labels.multi_label_acts && otherActs.map((control) => field("А також", control))),
    el("div.line.end.footer", button("Зберегти", saveCorrection, "primary")));
  sentence.querySelector("button")?.focus();
}

function selectLabel(labels, getName, current, emptyTitle) {
  const options = labels.map((label) => [label, getName(label)]).sort((first, second) => first[1].localeCompare(second[1], "uk"));
  return select(emptyTitle ? [["", emptyTitle], ...options] : options, current);
}

/** The spans so far, and the selected words as a [first, last] pair of indexes. */
class Draft {
  selection = null;
  attributes = DEFAULT_ATTRIBUTES; // Of the selected words.

  constructor(words, spans) {
    this.words = words;
    this.spans = spans.map(({ start, end, slot, stance, scope }) => ({ start, end, slot, stance, scope }));
  }

  findSpan(index) {
    return this.spans.find((span) => span.start < this.words[index][1] && this.words[index][0] < span.end);
  }

  isSelected(index) {
    return this.selection !== null && this.selection[0] <= index && index <= this.selection[1];
  }

  selectWord(index) {
    const [first, last] = this.selection ?? [];
    if (this.selection && first === last) {
      this.selection = index === first ? null : [Math.min(first, index), Math.max(first, index)];
    } else {
      const { stance, scope } = this.findSpan(index) ?? DEFAULT_ATTRIBUTES;
      this.selection = [index, index];
      this.attributes = { stance, scope };
    }
  }

  setAttribute(name, value) {
    this.attributes = { ...this.attributes, [name]: value };
    for (const span of this.spans.filter((span) => this.overlapsSelection(span))) span[name] = value;
  }

  /** Replaces every span that the selection overlaps. A null `slot` only removes them. */
  setSlot(slot) {
    const added = slot ? [{ ...this.getSelectedRange(), slot, ...this.attributes }] : [];
    this.spans = [...this.spans.filter((span) => !this.overlapsSelection(span)), ...added].sort((first, second) => first.start - second.start);
    this.selection = null;
  }

  getSelectedRange() {
    return { start: this.words[this.selection[0]][0], end: this.words[this.selection[1]][1] };
  }

  overlapsSelection(span) {
    const { start, end } = this.getSelectedRange();
    return span.start < end && start < span.end;
  }

  /** Runs of words that share a span, or have none. */
  groupWords() {
    const groups = [];
    for (const index of this.words.keys()) {
      const span = this.findSpan(index);
      if (!groups.length || groups.at(-1).span !== span) groups.push({ span, indexes: [] });
      groups.at(-1).indexes.push(index);
    }
    return groups;
  }
}
