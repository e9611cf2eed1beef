// The progress and outcome of a background job.

import { api } from "./api.js";
import { button, el, fill, formatTime, hint } from "./dom.js";
import { refreshWhileShown } from "./view_state.js";

const POLL_INTERVAL_MS = 1000;
const FAILURE_TITLES = { failed: "Не вдалося", cancelled: "Скасовано", interrupted: "Перервано: сервер було зупинено" };

/**
 * Shows the latest run of the job `name`. `renderControls()` is shown unless it is running, and `renderResult(result)`
 * after a success. `onFinished(job)` is called when a run ends. Call `refresh()` after starting a run.
 */
export async function createJobPanel(name, { renderControls, renderResult, onFinished }) {
  const node = el("div.stack.job");
  const [progress, stage] = [el("progress", { ariaLabel: "Виконано" }), el("span")];
  let renderedKey;
  let isRunning = false;

  function renderJob(job) {
    const caption = job && hint(`Запуск: ${formatTime(job.started * 1000)}, ${job.started_by}.`);
    if (job?.status === "running") {
      const cancelJob = () => api(`jobs/${name}/cancel`, {}).then(refresh);
      return [progress, el("div.line.spread", stage, job.is_cancellable && button("Зупинити", cancelJob, "danger")), caption];
    }
    const failure = job && FAILURE_TITLES[job.status];
    const outcome = failure ? el("p.conflict", `${failure}. ${job.message}`) : job && renderResult?.(job.result);
    return [renderControls?.(), outcome, outcome && caption];
  }

  async function refresh() {
    const job = await api(`jobs/${name}`);
    if (!job && isRunning) return; // Redis is being restored.
    const key = `${job?.id} ${job?.status}`;
    isRunning = job?.status === "running";
    if (job?.fraction == null) progress.removeAttribute("value");
    else progress.value = job.fraction;
    stage.textContent = job?.is_cancel_requested ? "Зупиняємо…" : job?.message || "Виконується…";
    if (key === renderedKey) return;
    const hasFinished = renderedKey && !isRunning;
    renderedKey = key;
    fill(node, renderJob(job));
    if (hasFinished) await onFinished?.(job);
  }

  await refresh();
  refreshWhileShown(node, POLL_INTERVAL_MS, async () => isRunning && refresh());
  return { node, refresh };
}
