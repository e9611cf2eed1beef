// A list that is searched and paged on the server. Its query survives a reload.

import { api } from "./api.js";
import { button, el, fill } from "./dom.js";
import { loadViewState, saveViewState } from "./view_state.js";

const SEARCH_DEBOUNCE_MS = 250;

/** `renderPage(response, isPeriodic)` is called for each response to the current query. */
export function createPagedQuery(path, defaults, placeholder, renderPage, stateName = path) {
  const query = loadViewState(stateName, { search: "", page: 0, ...defaults });
  const pager = el("div.line.end.pager");
  let debounceTimer;
  let requestCount = 0;
  const search = el("input", {
    type: "search",
    maxLength: 100,
    placeholder,
    value: query.search,
    ariaLabel: "Пошук",
    oninput() {
      clearTimeout(debounceTimer);
      debounceTimer = setTimeout(() => updateQuery({ search: search.value.trim() }), SEARCH_DEBOUNCE_MS);
    },
  });

  function updateQuery(changes) {
    saveViewState(stateName, Object.assign(query, { page: 0 }, changes));
    return loadPage();
  }

  async function loadPage(isPeriodic = false) {
    const requestIndex = isPeriodic ? requestCount : ++requestCount;
    const response = await api(`${path}?${new URLSearchParams(query)}`);
    if (requestIndex !== requestCount) return;
    renderPage(response, isPeriodic);
    const pagerKey = `${query.page} ${response.has_more}`;
    if (pagerKey === pager.dataset.key) return;
    pager.dataset.key = pagerKey;
    const renderLink = (title, page) => button(title, () => updateQuery({ page }).then(() => scrollTo(0, 0)));
    fill(pager, query.page > 0 && renderLink("Попередні", query.page - 1), response.has_more && renderLink("Наступні", query.page + 1));
  }

  return { query, search, pager, updateQuery, loadPage };
}
