// Requests to the server. A personal session is shared by the browser's tabs; the shared password stays in its tab.

const TOKEN_KEY = "leleka-token";

const getToken = () => sessionStorage.getItem(TOKEN_KEY) ?? localStorage.getItem(TOKEN_KEY);
export const isSignedIn = () => getToken() !== null;

export async function signIn(login, password) {
  const { token } = await (await sendRequest("sign-in", JSON.stringify({ login, password }))).json();
  sessionStorage.removeItem(TOKEN_KEY);
  (login ? localStorage : sessionStorage).setItem(TOKEN_KEY, token);
  dispatchEvent(new Event("sessionchange"));
}

export async function signOut() {
  await sendRequest("sign-out", "{}").catch(() => {}); // With no connection, the token is still deleted here.
  sessionStorage.clear();
  localStorage.removeItem(TOKEN_KEY);
  location.replace(location.pathname);
}

async function sendRequest(path, body) {
  const token = getToken();
  const options = { method: body ? "POST" : "GET", headers: { Authorization: `Bearer ${token}` }, body };
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("Немає звʼязку із сервером. Перевірте, чи він працює.");
  });
  if (response.ok) return response;
  if (response.status === 401 && token && token === getToken()) {
    (sessionStorage.getItem(TOKEN_KEY) ? sessionStorage : localStorage).removeItem(TOKEN_KEY);
    dispatchEvent(new Event("sessionchange"));
  }
  const details = await response.json().catch(() => ({ error: `Помилка сервера: ${response.status}.` }));
  throw Object.assign(new Error(details.error), { details });
}

/** GET `path`, or POST `body` to it: the result of `buildUpload` as it is, and anything else as JSON. */
export async function api(path, body) {
  const result = await (await sendRequest(path, body instanceof FormData ? body : JSON.stringify(body))).json();
  if (body) dispatchEvent(new Event("posted"));
  return result;
}

export function buildUpload(fields, file) {
  const body = new FormData();
  body.append("fields", JSON.stringify(fields));
  if (file) body.append("file", file);
  return body;
}

export const fetchBlob = async (path) => (await sendRequest(path)).blob();

export async function downloadFile(path, name) {
  const href = URL.createObjectURL(await fetchBlob(path));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
