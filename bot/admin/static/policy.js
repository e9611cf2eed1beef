// Retraining the dialogue policy: the job, its before-and-after comparison, the rollout and rollback.

import { api } from "./api.js";
import { button, card, el, fill, formatTime, hint, percent, table, toast } from "./dom.js";
import { createJobPanel } from "./job.js";
import { getActionName } from "./names.js";

const RETRAINING_OUTCOMES = {
  refused: "Підстав щось змінювати поки немає, тож стратегія лишається та сама.",
  dry_run: "Нова стратегія, схоже, краща. Це було лише порівняння: нічого не змінено.",
  rollout_started: "Нову стратегію отримає частина розмов. Якщо вона там краща, бот перейде на неї сам, а якщо гірша, відмовиться від неї.",
  promoted: "Нова стратегія вже працює в усіх розмовах.",
  rollout_running: "Попередня стратегія ще випробовується. Дочекайтеся результату або зупиніть випробування.",
};
const ROLLOUT_OUTCOMES = {
  running: "триває",
  promoted: "виявилася кращою й тепер працює всюди",
  rolled_back: "не виправдала себе, тож її вимкнено",
  expired: "не показала переваги, тож її вимкнено",
  cancelled: "зупинено вручну",
};

const formatScore = (score) => score?.toLocaleString("uk", { minimumFractionDigits: 2, maximumFractionDigits: 2 }) ?? "–";
const renderInterval = (interval) => interval && hint(`Справжня різниця, найімовірніше, між ${formatScore(interval[0])} і ${formatScore(interval[1])}.`);

export async function renderPolicyView() {
  const statusNode = el("div");
  const startRetraining = (is_dry_run) => api("policy/retrain", { is_dry_run }).then(job.refresh);

  async function loadStatus() {
    const { status: { live_version, can_roll_back, rollout, last_rollout }, etag, is_learned } = await api("policy");
    const title = rollout ? "Зупинити випробування" : "Повернути попередню";
    const question = rollout ? `Зупинити випробування версії ${rollout.version}?` : `Вимкнути версію ${live_version} і повернути попередню?`;
    const rollBack = () => confirm(question) && api("policy/rollback", { etag }).finally(loadStatus).then(() => toast("Готово."));
    fill(statusNode, card(["Стратегія розмови", can_roll_back && button(title, rollBack, "danger")],
      el("p", is_learned ? ["Працює версія ", el("b", live_version), "."] : "Бот працює за правилами (LELEKA_POLICY), тож навчання на нього не вплине."),
      hint("Стратегія визначає, що бот питає, коли перепитує і як показує рейси."),
      (rollout ?? last_rollout) && renderRollout(rollout ?? last_rollout)));
  }

  const [job] = await Promise.all([
    createJobPanel("policy_retraining", {
      renderControls: () => el("div.line", button("Навчити", () => startRetraining(false), "primary"), button("Лише порівняти", () => startRetraining(true))),
      renderResult,
      onFinished: loadStatus,
    }),
    loadStatus(),
  ]);
  return el("div.stack", statusNode,
    card("Навчання на ваших розмовах", hint("Оцінка розмови вища, коли клієнт швидше доходить до броні й оплати. Бот тим часом працює як завжди."), job.node));
}

function renderRollout({ version, share, started_at, outcome, comparison }) {
  const renderArm = (title, chatCount, reward) => [title, chatCount, formatScore(chatCount ? reward : null)];
  return el("div.rollout",
    el("p", el("b", `Випробування версії ${version}: `), `${ROLLOUT_OUTCOMES[outcome]}.`),
    el("small", `Від ${formatTime(started_at * 1000)}, частка розмов: ${percent(share)}.`),
    table(["Стратегія", "Розмов", "Оцінка"], [
      renderArm("стара", comparison.live_count, comparison.live_reward),
      renderArm("нова", comparison.candidate_count, comparison.candidate_reward),
    ]),
    renderInterval(comparison.interval));
}

function renderResult({ outcome, episode_count, reward_before, reward_after, interval, additional_episode_count, changes }) {
  const renderChange = ({ before, after, decision_count }) => el("p", `«${getActionName(after)}» замість «${getActionName(before)}», рішень: ${decision_count}`);
  return el("div",
    el(outcome === "refused" || outcome === "rollout_running" ? "p" : "p.success-note", RETRAINING_OUTCOMES[outcome]),
    el("small", `Прочитано розмов: ${episode_count}.`, additional_episode_count > 0 && ` Потрібно ще приблизно ${additional_episode_count}.`),
    reward_after != null && table(["", "Зараз", "Після навчання"], [["Оцінка розмови", formatScore(reward_before), formatScore(reward_after)]]),
    renderInterval(interval),
    changes?.length > 0 && el("div.messages.changes", changes.map(renderChange)));
}
