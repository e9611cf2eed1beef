// Chats in which a traveller has asked for a manager.

import { api } from "./api.js";
import { openBookingDialog } from "./booking_dialog.js";
import { button, card, el, empty, fill, form, formatTime, hint } from "./dom.js";
import { refreshWhileShown } from "./view_state.js";

const REFRESH_INTERVAL_MS = 2000;
const TRAVELLER = "Клієнт"; // The template `staff.speaker.traveller`.
const SETUP_HINT = "Клієнти зможуть кликати менеджера, коли ви підключите групу працівників у Telegram (LELEKA_STAFF_CHAT).";

export async function renderHandoffsView() {
  const [intro, list] = [el("div"), el("div.stack")];
  const panels = new Map(); // By ticket. A panel keeps its position and its draft until its handoff ends.

  async function loadHandoffs() {
    const { rows, has_staff_chat } = await api("handoffs");
    fill(intro, hint(has_staff_chat ? "Клієнти, які покликали менеджера. Відповідати можна тут або в групі Telegram." : SETUP_HINT),
      !rows.length && empty("Зараз ніхто не чекає."));
    for (const [ticket, panel] of panels) {
      if (rows.some(({ handoff }) => handoff.ticket === ticket)) continue;
      panel.node.remove();
      panels.delete(ticket);
    }
    for (const row of rows) {
      const { ticket } = row.handoff;
      if (!panels.has(ticket)) panels.set(ticket, createPanel(ticket));
      const panel = panels.get(ticket);
      if (!panel.node.parentNode) list.append(panel.node);
      panel.showRow(row);
    }
  }

  await loadHandoffs();
  refreshWhileShown(list, REFRESH_INTERVAL_MS, async () => document.hidden || loadHandoffs());
  return el("div.stack", card("Розмови", intro), list);
}

function createPanel(ticket) {
  const [heading, caption, log] = [el("h2"), el("div.line"), el("div.log", { role: "log" })];
  const input = el("input", { ariaLabel: "Відповідь клієнтові", placeholder: "Відповідь клієнтові…", autocomplete: "off", maxLength: 3500, required: true });
  const postStep = (step, body = {}) => api(`handoffs/${ticket}/${step}`, body);
  const composer = form("composer", input, "Надіслати", () => postStep("say", { text: input.value }).then(() => composer.reset()));
  let renderedKey;

  function showRow(row) {
    if (JSON.stringify(row) === renderedKey) return;
    renderedKey = JSON.stringify(row);
    const { handoff: { manager, is_answered, opened, booking_codes }, is_own, transcript } = row;
    fill(heading, `Розмова ${ticket}`,
      !manager && button("Взяти розмову", () => postStep("claim"), "primary"),
      is_own && button("Повернути ботові", () => postStep("release")));
    fill(caption,
      el("small", !is_answered && el("span.tag.warning", "чекає відповіді"), manager && `веде ${manager.name} · `, `з ${formatTime(opened)}`),
      booking_codes.map((code) => button(code, () => openBookingDialog(code))));
    fill(log, transcript.map(renderEntry));
    composer.hidden = !is_own;
    requestAnimationFrame(() => (log.scrollTop = log.scrollHeight));
  }

  return { node: el("section.card.handoff", heading, caption, log, composer), showRow };
}

/** An entry is its speaker, a colon and the text, whose further lines are indented. */
function renderEntry(entry) {
  const [speaker, ...parts] = entry.split(": ");
  return el(speaker === TRAVELLER ? "p.bubble" : "p.bubble.outgoing", el("small", speaker), parts.join(": ").replaceAll("\n   ", "\n"));
}
