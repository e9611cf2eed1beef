// The agency's settings.

import { api } from "./api.js";
import { card, checkbox, el, field, fill, form, hint, toast } from "./dom.js";

const SECTIONS = [
  ["Бот", "Порожнє привітання означає стандартне.", ["name", "greeting"]],
  ["Націнка", "Клієнт бачить ціну вже з націнкою. Наявні броні вона не змінює.", ["markup_percent", "markup_amount", "markup_currency", "is_timetable_marked_up"]],
  ["Дані пасажирів", "Імена й телефон бот питає завжди.", ["requires_birth_date", "requires_gender", "requires_passport"]],
  ["Нагадування", "Нуль вимикає нагадування.", ["reminder_hours"]],
];
const INPUT_MODES = { markup_percent: "decimal", markup_amount: "decimal", reminder_hours: "numeric" };

export async function renderSettingsView() {
  const view = el("div");

  async function loadSettings() {
    const { values, labels, currencies, error } = await api("settings");
    const changes = {};
    const errorNodes = {};

    function renderField(name) {
      const isFlag = typeof values[name] === "boolean";
      const control = isFlag ? el("input", { type: "checkbox", checked: values[name] }) : createControl(name, currencies);
      if (!isFlag) control.value = values[name];
      control.oninput = () => (changes[name] = isFlag ? control.checked : control.value);
      errorNodes[name] = el("p.conflict", { hidden: true, role: "alert" });
      return [(isFlag ? checkbox : field)(labels[name], control), errorNodes[name]];
    }

    async function saveChanges() {
      try {
        await api("settings", { changes });
      } catch (failure) {
        const errors = failure.details?.errors ?? {};
        for (const [name, node] of Object.entries(errorNodes)) Object.assign(node, { hidden: !errors[name], textContent: errors[name] });
        throw failure;
      }
      await loadSettings();
      toast("Збережено.");
    }

    const sections = SECTIONS.map(([title, advice, names]) => card(title, hint(advice), el("div.stack", names.map(renderField))));
    fill(view, form("stack", [error && el("p.conflict", error), el("div.pair", sections)], "Зберегти", saveChanges));
  }

  await loadSettings();
  return view;
}

function createControl(name, currencies) {
  if (name === "markup_currency") return el("select", currencies.map((currency) => el("option", currency)));
  return name === "greeting" ? el("textarea", { rows: 4 }) : el("input", { inputMode: INPUT_MODES[name] ?? "text", autocomplete: "off" });
}
