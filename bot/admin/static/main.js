// The frame: signing in, the navigation, status badges, and showing the view that the address names.

import { api, isSignedIn, signIn, signOut } from "./api.js";
import { button, card, el, fill, setTimeZone, toast } from "./dom.js";
import { openPasswordDialog } from "./staff.js";
import { VIEW_GROUPS } from "./views.js";

const STATUS_INTERVAL_MS = 15000;
const VIEWS = Object.values(VIEW_GROUPS).flat();

const findNode = (selector) => document.querySelector(selector);
const [loginForm, desk, main, menuButton] = ["#login", "#desk", "main", "#menu"].map(findNode);
let renderCount = 0;
let renderedActor;

async function refreshStatus() {
  const status = await api("status");
  setTimeZone(status.time_zone);
  if (JSON.stringify(status.actor) !== renderedActor) renderNavigation(status.actor);
  for (const badge of document.querySelectorAll("[data-count]")) badge.textContent = status[badge.dataset.count] || "";
  const pendingCount = status.holds + status.handoffs;
  menuButton.querySelector(".badge").textContent = pendingCount || "";
  document.title = pendingCount ? `(${pendingCount}) Лелека` : "Лелека";
  findNode("#demo").hidden = !status.is_demo;
  findNode("#setup").hidden = status.has_accounts;
  findNode("#offline").hidden = true;
  return status;
}

function pollStatus() {
  if (isSignedIn()) refreshStatus().catch(showOfflineBanner);
}

function showOfflineBanner() {
  findNode("#offline").hidden = false;
}

const renderFailure = (title, message) =>
  card(title, el("div.stack", el("p.conflict", message), el("div.line", button("Спробувати ще раз", showView))));

function renderNavigation(actor) {
  renderedActor = JSON.stringify(actor);
  function renderLink({ hash, title, badge, isAdminOnly }) {
    const counter = badge && el("span.badge");
    if (counter) counter.dataset.count = badge;
    return (actor.is_admin || !isAdminOnly) && el("a", { href: hash, onclick: () => toggleMenu(false) }, title, counter);
  }
  fill(findNode("nav"), Object.entries(VIEW_GROUPS).map(([title, views]) => el("div", el("small", title), views.map(renderLink))));
  fill(findNode("#account"), el("b", actor.name), el("div.line",
    actor.login && button("Змінити пароль", openPasswordDialog, "quiet"), button("Вийти", signOut, "quiet")));
}

function toggleMenu(isOpen) {
  menuButton.ariaExpanded = String(isOpen);
}

async function showSignInForm() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  main.replaceChildren();
  desk.hidden = true;
  const { has_accounts } = await api("sign-in");
  loginForm.classList.toggle("first-run", !has_accounts);
  loginForm.hidden = false;
  (has_accounts ? loginForm.login : loginForm.password).focus();
}

async function showView() {
  const renderIndex = ++renderCount;
  if (!isSignedIn()) return showSignInForm();
  const status = await refreshStatus().catch(showOfflineBanner);
  if (!isSignedIn()) return;
  loginForm.hidden = true;
  desk.hidden = false;
  if (!status) return main.replaceChildren(renderFailure("Сервер не відповідає", "Перевірте, чи він працює."));
  const defaultHash = status.is_demo ? "#chat" : "#holds";
  const view = VIEWS.find(({ hash }) => hash === location.hash) ?? VIEWS.find(({ hash }) => hash === defaultHash);
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === view.hash ? "page" : null;
  const node = await Promise.resolve(status.actor).then(view.render).catch((error) => renderFailure(view.title, error.message));
  if (renderIndex !== renderCount) return;
  main.replaceChildren(node);
  scrollTo(0, 0);
}

loginForm.onsubmit = async (event) => {
  event.preventDefault();
  await signIn(loginForm.login.value.trim(), loginForm.password.value);
  loginForm.reset();
};
menuButton.onclick = () => toggleMenu(menuButton.ariaExpanded !== "true");
addEventListener("sessionchange", showView);
addEventListener("hashchange", showView);
addEventListener("storage", () => isSignedIn() === desk.hidden && showView());
addEventListener("posted", pollStatus);
document.addEventListener("visibilitychange", pollStatus);
setInterval(pollStatus, STATUS_INTERVAL_MS);
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  toast(event.reason.message, true);
});
showView();
