// Receipts to review, money to return, and the bookings that have payments.

import { api } from "./api.js";
import { openBookingDialog } from "./booking_dialog.js";
import { createBookingList } from "./booking_list.js";
import { confirmRefund, renderPayment } from "./booking_parts.js";
import { button, card, el, empty, fill, hint } from "./dom.js";
import { refreshWhileShown } from "./view_state.js";

const REFRESH_INTERVAL_MS = 10000;

export async function renderPaymentsView() {
  const refundList = el("div.list");
  const reload = () => Promise.all([loadRefunds(), receipts.loadPage(), paid.loadPage()]);

  const renderRefund = ({ code, payment }) =>
    el("article.item", el("div", el("b", code), renderPayment(payment)),
      el("div.line.end",
        button("Кошти повернуто", () => confirmRefund(code, payment, reload), "primary"),
        button("Відкрити", () => openBookingDialog(code, reload))));

  async function loadRefunds() {
    const { refunds, total } = await api("refunds");
    fill(refundList, refunds.length ? refunds.map(renderRefund) : empty("Повертати нічого."),
      total > refunds.length && hint(`Показано найдавніші ${refunds.length} із ${total}.`));
  }

  const [receipts, paid] = await Promise.all([
    createBookingList("receipts", "receipts", "Нових квитанцій немає.", reload),
    createBookingList("paid", "paid", "Оплат ще не було.", reload),
    loadRefunds(),
  ]);
  refreshWhileShown(refundList, REFRESH_INTERVAL_MS, async () => refundList.matches(":hover, :focus-within") || loadRefunds());
  return el("div.stack",
    card("Квитанції на перевірку", hint("Звірте квитанцію з випискою банку: сама вона оплати не доводить."), receipts.node),
    card("Повернення коштів", hint("Поверніть гроші через банк або платіжний сервіс, а тоді позначте це тут."), refundList),
    card("Броні з оплатами", paid.node));
}
