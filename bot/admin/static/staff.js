// Staff accounts, and changing one's own password.

import { api, signIn } from "./api.js";
import { button, card, checkbox, el, field, fill, form, hint, openDialog, toast } from "./dom.js";

const MIN_PASSWORD_LENGTH = 10;
const ROLE_HINT = "Адміністратор керує ще й працівниками, налаштуваннями, навчанням і резервними копіями.";

const createPasswordInput = () =>
  el("input", { type: "password", autocomplete: "new-password", minLength: MIN_PASSWORD_LENGTH, maxLength: 200, required: true });

function createPasswordFields(title) {
  const [password, repeated] = [createPasswordInput(), createPasswordInput()];
  password.oninput = repeated.oninput = () => repeated.setCustomValidity(password.value === repeated.value ? "" : "Паролі не збігаються.");
  return { password, fields: [field(`${title}, від ${MIN_PASSWORD_LENGTH} знаків`, password), field("Ще раз", repeated)] };
}

export function openPasswordDialog() {
  const current = el("input", { type: "password", autocomplete: "current-password", required: true });
  const { password, fields } = createPasswordFields("Новий пароль");
  const dialog = openDialog("Зміна пароля", form("stack", [field("Теперішній пароль", current), fields], "Змінити пароль", async () => {
    await api("password", { current_password: current.value, password: password.value });
    dialog.close();
    toast("Пароль змінено. На інших пристроях потрібно увійти знову.");
  }));
}

function renderAccountForm(isFirst, onAdded) {
  const name = el("input", { required: true, maxLength: 60, autocomplete: "off" });
  const login = el("input", { required: true, maxLength: 64, autocomplete: "off", autocapitalize: "none" });
  const isAdmin = el("input", { type: "checkbox", checked: isFirst });
  const { password, fields } = createPasswordFields("Пароль");
  const role = !isFirst && [checkbox("Адміністратор", isAdmin), hint(ROLE_HINT)];
  return form("stack", [el("div.pair", field("Імʼя", name), field("Логін", login), fields), role], isFirst ? "Створити й увійти" : "Додати", async () => {
    await api("staff/add", { name: name.value, login: login.value, password: password.value, is_admin: isAdmin.checked });
    await (isFirst ? signIn(login.value, password.value) : onAdded());
  });
}

export async function renderStaffView(actor) {
  const view = el("div.stack");
  const postChange = (change, body) => api(`staff/${change}`, body).finally(loadAccounts);

  function openResetDialog({ login, name }) {
    const { password, fields } = createPasswordFields("Новий пароль");
    const dialog = openDialog(`Новий пароль: ${name}`, form("stack", fields, "Змінити пароль", async () => {
      await postChange("password", { login, password: password.value });
      dialog.close();
      toast("Пароль змінено.");
    }));
  }

  function openAccountDialog() {
    const dialog = openDialog("Новий працівник", renderAccountForm(false, () => {
      dialog.close();
      return loadAccounts();
    }));
  }

  function renderAccount(account) {
    const { login, name, is_admin } = account;
    return el("article.item",
      el("div", el("b", name), el("small", el(`span.tag.${is_admin ? "info" : ""}`, is_admin ? "адміністратор" : "менеджер"), login)),
      login === actor.login ? el("small", "це ви") : el("div.line.end",
        button("Новий пароль", () => openResetDialog(account)),
        button(is_admin ? "Зробити менеджером" : "Зробити адміністратором", () => postChange("role", { login, is_admin: !is_admin })),
        button("Видалити", () => confirm(`Видалити працівника ${name}? Доступ зникне одразу.`) && postChange("remove", { login }), "danger")));
  }

  function renderSharedPassword(isEnabled) {
    const toggleAccess = () => postChange("shared-password", { is_enabled: !isEnabled });
    return card(["Спільний пароль", actor.login && button(isEnabled ? "Вимкнути" : "Увімкнути", toggleAccess)],
      el("p", el(`span.tag.${isEnabled ? "warning" : "success"}`, isEnabled ? "діє" : "вимкнено")),
      hint("Це пароль першого входу. Він дає права адміністратора, а журнал не показує, хто ним скористався. ",
        "Вимкніть його, коли кожен матиме свій логін."));
  }

  async function loadAccounts() {
    const { accounts, is_shared_password_enabled } = await api("staff");
    fill(view, accounts.length
      ? [card(["Працівники", button("Додати працівника", openAccountDialog, "primary")], el("div.list", accounts.map(renderAccount))),
        renderSharedPassword(is_shared_password_enabled)]
      : card("Створіть свій обліковий запис",
        hint("Ви станете адміністратором і зможете додати колег. Журнал змін показуватиме, хто що зробив."), renderAccountForm(true)));
  }

  await loadAccounts();
  return view;
}
