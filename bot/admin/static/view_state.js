// State that survives a reload of its tab, and periodic refreshing.

export function loadViewState(name, defaults) {
  return { ...defaults, ...JSON.parse(sessionStorage.getItem(`leleka-view-${name}`)) };
}

export function saveViewState(name, state) {
  sessionStorage.setItem(`leleka-view-${name}`, JSON.stringify(state));
}

/** Calls `refresh` every `intervalMs`, and when the tab becomes visible, until `node` leaves the page. */
export function refreshWhileShown(node, intervalMs, refresh) {
  let isRefreshing = false;
  async function runRefresh() {
    if (!node.isConnected) {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", runRefresh);
    } else if (!isRefreshing) {
      isRefreshing = true;
      await refresh().catch(() => {}); // The status poll reports a lost connection.
      isRefreshing = false;
    }
  }
  const timer = setInterval(runRefresh, intervalMs);
  document.addEventListener("visibilitychange", runRefresh);
}
