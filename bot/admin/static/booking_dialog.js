// One booking with everything that staff can do to it.

import { api, buildUpload, downloadFile, fetchBlob } from "./api.js";
import { confirmAction, confirmRefund, getBookingPath, postAction, renderLegs, renderNotes, renderPayment, renderTags } from "./booking_parts.js";
import { button, el, field, fill, form, formatDate, formatMoney, hint, openDialog, toast } from "./dom.js";

const MAX_TEXT_LENGTH = 3500;
const GENDERS = { f: "жін.", m: "чол." };
const REVIEW_TAGS = { pending: ["warning", "чекає"], approved: ["success", "прийнято"], rejected: ["error", "відхилено"] };

const renderReviewTag = (status) => el(`span.tag.${REVIEW_TAGS[status][0]}`, REVIEW_TAGS[status][1]);
const renderSection = (title, rows) => rows.length > 0 && el("section", el("h3", title), el("div.rows", rows));

export async function openBookingDialog(code, onChanged) {
  const content = el("div.stack.booking");
  const reload = () => Promise.all([loadBooking(), onChanged?.()]);
  const messageForm = renderMessageForm(code, reload); // Kept across reloads, with its draft.

  async function loadBooking() {
    const hold = await api(getBookingPath(code));
    fill(content,
      renderTags(hold),
      el("div.summary", renderLegs(hold), renderPrice(hold)),
      renderNotes(hold),
      renderActions(hold, reload),
      renderSection("Квитанції", hold.receipts.map((receipt) => renderReceipt(hold, receipt, reload))),
      renderSection("Особливі запити", hold.requests.map((request) => renderRequest(hold, request, reload))),
      renderSection("Оплати", hold.payments.map((payment) => el("div.item", renderPayment(payment),
        payment.is_refund_due && button("Кошти повернуто", () => confirmRefund(code, payment, reload), "primary")))),
      hold.ticket_state && renderSection("Квиток", renderTicketing(hold, reload)),
      renderSection("Пасажири", hold.passengers.length ? [hold.passengers.map(renderPassenger), renderContacts(hold)] : []),
      hold.is_reachable && renderSection("Написати клієнтові", [messageForm]),
      el("section", el("h3", "Історія"), [...hold.history, { time: hold.created, action: "створено" }]
        .map(({ time, action, actor }) => el("small.event", el("span", time), el("span", action, actor && ` · ${actor}`)))));
  }

  await loadBooking();
  openDialog(`Бронь ${code}`, content).querySelector("button").focus();
}

const renderPrice = ({ total, currency, markup, seats, status, expires }) =>
  el("div.price", el("b", formatMoney(total, currency)),
    Number(markup) > 0 && el("small", `з них націнка ${formatMoney(markup, currency)}`),
    el("small", `місць: ${seats}`, status === "held" && ` · діє до ${expires}`));

function renderActions(hold, reload) {
  const isDuffel = hold.source.startsWith("duffel");
  const cancelAdvice = [hold.is_paid && "Її оплачено, тож зʼявиться завдання повернути кошти.",
    isDuffel && hold.status === "confirmed" && "Оплачене в Duffel замовлення скасуйте й у його кабінеті."].filter(Boolean).join(" ");
  const paymentAdvice = `Ви підтверджуєте, що отримали ${formatMoney(hold.total, hold.currency)}.`;
  const actions = [
    hold.needs_attention && button("Опрацьовано", () => postAction(hold, "acknowledge", {}, reload), "primary"),
    hold.status === "held" && button("Підтвердити", () => confirmAction(hold, "confirm", "Підтвердити", reload)),
    hold.is_live && !hold.is_paid && button("Оплату отримано", () => confirmAction(hold, "mark_paid", "Позначити оплаченою", reload, paymentAdvice)),
    hold.is_extendable && button("Подовжити", () => postAction(hold, "extend", {}, reload)),
    hold.is_movable && button("Перенести", () => openMoveDialog(hold, reload)),
    hold.is_live && button("Скасувати", () => confirmAction(hold, "cancel", "Скасувати", reload, cancelAdvice), "danger"),
  ];
  return actions.some(Boolean) && el("div.line", actions);
}

function renderReceipt(hold, { id, status, received, kind, file_name }, reload) {
  const [path, preview] = [`${getBookingPath(hold.code)}/receipts/${id}`, el("div.preview")];
  async function showFile() {
    if (kind !== "photo") return downloadFile(path, file_name ?? `receipt-${hold.code}`);
    const image = el("img", { alt: "Квитанція", src: URL.createObjectURL(await fetchBlob(path)), onload: () => URL.revokeObjectURL(image.src) });
    fill(preview, image);
  }
  const renderReview = (title, action, question, style) =>
    button(title, () => confirm(question) && postAction(hold, action, { subject: id }, reload), style);
  return el("div.item",
    el("div", el("b", kind === "photo" ? "Фото" : file_name ?? "Файл"), el("small", renderReviewTag(status), received)),
    el("div.line",
      kind && button(kind === "photo" ? "Показати" : "Зберегти файл", showFile),
      status === "pending" && [
        renderReview("Гроші надійшли", "approve_receipt", `У виписці банку є ${formatMoney(hold.total, hold.currency)} за бронь ${hold.code}?`, "primary"),
        renderReview("Відхилити", "reject_receipt", "Відхилити квитанцію? Бот повідомить клієнта.", "danger"),
      ]),
    preview);
}

function renderRequest(hold, { id, status, title, text, answer }, reload) {
  const input = el("input", { maxLength: 500, placeholder: "Коментар клієнтові, якщо потрібен", ariaLabel: "Коментар клієнтові" });
  const renderAnswer = (label, action, style) => button(label, () => postAction(hold, action, { subject: id, text: input.value }, reload), style);
  return el("div.request",
    el("div", el("b", title), el("small.said", renderReviewTag(status), `«${text}»`), answer && el("small.said", `Відповідь: ${answer}`)),
    status === "pending" && el("div.line.filters", input, renderAnswer("Погодити", "approve_request", "primary"), renderAnswer("Відмовити", "reject_request", "danger")));
}

function renderTicketing(hold, reload) {
  const [numbers, file] = [el("input", { maxLength: 1000, autocomplete: "off", placeholder: "566-1234567890" }), el("input", { type: "file" })];
  const fields = el("div.pair", field("Номери квитків, через кому", numbers), field("Файл квитка, до 10 МБ", file));
  const ticketForm = hold.accepts_ticket && form("stack", fields, "Надіслати квиток", async () => {
    await api(`${getBookingPath(hold.code)}/attach_ticket`, buildUpload({ etag: hold.etag, text: numbers.value }, file.files[0]))
      .catch(async (error) => {
        if ((await api(getBookingPath(hold.code))).etag !== hold.etag) await reload(); // Otherwise the typed numbers stay.
        throw error;
      });
    toast("Квиток додано.");
    await reload();
  });
  const renderAction = ([action, title]) => button(title, () => confirm(`${hold.ticket_state}\n\n${title}?`) && postAction(hold, action, {}, reload));
  return [
    el(hold.ticket_actions.length ? "p.conflict" : "p", hold.ticket_state),
    hold.ticket_actions.length > 0 && el("div.line", hold.ticket_actions.map(renderAction)),
    ticketForm && el("details", { open: hold.tasks.includes("ticket") }, el("summary", "Додати квиток"), ticketForm),
  ];
}

function renderPassenger({ name, birth_date, gender, passport }) {
  const details = [birth_date && `нар. ${formatDate(birth_date)}`, GENDERS[gender], passport?.number && `паспорт ${passport.number}`,
    passport?.expires && `діє до ${formatDate(passport.expires)}`, passport?.citizenship];
  return el("div", el("b", name), el("small", details.filter(Boolean).join(" · ")));
}

const renderContacts = ({ phone, email }) => el("p", el("a", { href: `tel:${phone}` }, phone), email && ` · ${email}`);

function renderMessageForm(code, reload) {
  const text = el("textarea", { rows: 2, maxLength: MAX_TEXT_LENGTH, ariaLabel: "Повідомлення клієнтові" });
  const file = el("input", { type: "file" });
  const node = form("stack", [text, field("Файл до 10 МБ, якщо потрібен", file)], "Надіслати", async () => {
    await api(`${getBookingPath(code)}/message`, buildUpload({ text: text.value }, file.files[0]));
    node.reset();
    toast("Повідомлення надіслано.");
    await reload();
  });
  return node;
}

async function openMoveDialog(hold, reload) {
  const alternatives = await api(`${getBookingPath(hold.code)}/alternatives`);
  const formatLeg = (leg) => `${leg.departs} · ${leg.flight} · ${leg.route}`;
  const selects = alternatives.map((flights) => el("select",
    el("option", { value: "" }, flights.length ? "Не змінювати" : "Немає рейсів із вільними місцями"),
    flights.map((flight) => el("option", { value: flight.id }, `${formatLeg(flight)} · вільно: ${flight.seats}`))));
  const fields = hold.legs.map((leg, index) => field(`Замість ${formatLeg(leg)}`, selects[index]));
  const dialog = openDialog(`Перенести бронь ${hold.code}`,
    form("stack", [fields, hint("Ціна не зміниться. Бот повідомить клієнта.")], "Перенести", async () => {
      const flights = selects.map((select) => select.value).filter(Boolean);
      if (!flights.length) throw new Error("Оберіть новий рейс.");
      await postAction(hold, "move", { flights }, reload).finally(() => dialog.close());
    }));
}
