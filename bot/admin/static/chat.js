// The sandbox chat. A click on an earlier message brings its turn back to the inspector.

import { api } from "./api.js";
import { button, el, fill, form } from "./dom.js";
import { inspect } from "./inspector.js";
import { loadViewState, saveViewState } from "./view_state.js";

const MAX_SAVED_TURN_COUNT = 50;
const EXAMPLES = ["З Кракова до Рима в пʼятницю, нас двоє", "Скільки коштує квиток зі Львова до Барселони?", "Чи можна з котом?"];
const STOPPED = "Тут клієнт отримав би бронь. У пробній розмові її не створено, і місця лишилися вільними.";

const log = el("div.log", { role: "log" });
const inspector = el("div.inspector");
const input = el("input", { placeholder: "Напишіть, як клієнт…", ariaLabel: "Повідомлення", autocomplete: "off", maxLength: 4096 });
let session = loadViewState("chat", createSession());

const view = el("div.trial",
  el("section.card.chat",
    el("h2", "Пробна розмова", button("Спочатку", restartChat)),
    el("p.hint", "Не займає місць і не потрапляє ні в підсумки, ні в навчання."),
    log,
    form("composer", input, "Надіслати", submitText)),
  inspector);

export function renderChatView() {
  renderLog();
  requestAnimationFrame(() => (log.scrollTop = log.scrollHeight));
  return view;
}

function createSession() {
  return { chat: crypto.getRandomValues(new Uint32Array(2)).join("-"), state: null, turns: [] };
}

function restartChat() {
  saveViewState("chat", (session = createSession()));
  renderLog();
}

function renderLog() {
  fill(log, el("div.examples", EXAMPLES.map((text) => button(text, () => sendEvent({ type: "text", text }, text)))));
  fill(inspector, inspect(null));
  session.turns.forEach(appendTurn);
}

async function submitText() {
  const text = input.value.trim();
  if (!text) return;
  await sendEvent({ type: "text", text }, text);
  if (input.value.trim() === text) input.value = "";
}

async function sendEvent(event, title) {
  const { chat } = session;
  const { state, ...turn } = await api("trial", { chat, event, state: session.state });
  if (chat !== session.chat) return;
  session = { chat, state, turns: [...session.turns, { title, turn }].slice(-MAX_SAVED_TURN_COUNT) };
  saveViewState("chat", session);
  log.scrollTop = appendTurn({ title, turn }).offsetTop - 12;
}

function appendTurn({ title, turn }) {
  const bubble = el("button.bubble.own", { onclick: () => selectTurn(bubble, turn) }, title);
  log.querySelector(".examples")?.remove();
  log.append(bubble, ...turn.messages.map(renderReply));
  if (turn.stopped) log.append(el("p.notice", STOPPED));
  selectTurn(bubble, turn);
  return bubble;
}

function selectTurn(selected, turn) {
  for (const bubble of log.querySelectorAll(".own")) bubble.ariaPressed = String(bubble === selected);
  fill(inspector, inspect(turn));
}

function renderReply({ text, buttons }) {
  const renderKey = ({ title, payload }) => button(title, () => sendEvent({ type: "press", payload }, title));
  return el("div.reply", el("p.bubble", text), buttons.map((row) => el("div.keys", row.map(renderKey))));
}
