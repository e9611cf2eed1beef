// What a booking's row and its dialog share.

import { api } from "./api.js";
import { el, formatMoney, toast } from "./dom.js";

const SOURCE_NAMES = { demo: "демо", duffel: "Duffel", duffel_test: "Duffel, тест" };
const TASK_NAMES = { receipt: "квитанція", refund: "повернути кошти", request: "запит", ticket: "потрібен квиток" };
const PAYMENT_METHODS = { card: "карткою в Telegram", transfer: "переказом", manual: "поза ботом" };

export const getBookingPath = (code) => `holds/${encodeURIComponent(code)}`;

export async function postAction(hold, action, body, reload) {
  const changed = await api(`${getBookingPath(hold.code)}/${action}`, { etag: hold.etag, ...body }).finally(reload);
  toast(`Бронь ${changed.code}: ${changed.status_name}.`);
}

export async function confirmAction(hold, action, title, reload, advice = "") {
  const question = `${title} бронь ${hold.code} (${hold.names.join(", ") || "дані стерто"})?`;
  if (confirm(advice ? `${question}\n\n${advice}` : question)) await postAction(hold, action, {}, reload);
}

export async function confirmRefund(code, payment, reload) {
  if (!confirm(`Ви вже повернули ${formatMoney(payment.amount, payment.currency)} за бронь ${code}? Сама Лелека грошей не переказує.`)) return;
  await api(`${getBookingPath(code)}/refund`, { subject: payment.id }).finally(reload);
  toast("Повернення записано.");
}

export const renderTags = (hold) =>
  el("div.tags",
    el(`span.tag.${hold.status}`, hold.status_name),
    hold.source in SOURCE_NAMES && el("span.tag", SOURCE_NAMES[hold.source]),
    hold.is_urgent ? el("span.tag.urgent", "спливає") : hold.is_new && el("span.tag.new", "нова"),
    hold.tasks.map((task) => el("span.tag.warning", TASK_NAMES[task])));

export const renderLegs = (hold) =>
  el("div.legs", hold.legs.map((leg) => [el("b", leg.route), el("small", `${leg.departs} · ${leg.flight}`)]));

export const renderNotes = (hold) => [
  hold.notes.map((note) => el(hold.needs_attention ? "p.conflict" : "p.note", note)),
  hold.conflicts.map((conflict) => el("p.conflict", conflict)),
];

export const renderPayment = ({ amount, currency, method, received, provider_id, refund_reason, is_refund_due }) =>
  el("div",
    el("b", formatMoney(amount, currency)),
    el("small", [PAYMENT_METHODS[method], received, provider_id && `платіж ${provider_id}`].filter(Boolean).join(" · ")),
    refund_reason && el("small", el(`span.tag.${is_refund_due ? "warning" : ""}`, is_refund_due ? "треба повернути" : "повернуто"), refund_reason));
