// The navigation. `render(actor)` returns a view's node, and `badge` names a count in the response of `api/status`.

import { renderAuditView } from "./audit.js";
import { renderBackupsView } from "./backups.js";
import { renderChatView } from "./chat.js";
import { renderCountsView } from "./counts.js";
import { renderFlightsView } from "./flights.js";
import { renderHandoffsView } from "./handoffs.js";
import { renderHoldsView } from "./holds.js";
import { renderOverridesView } from "./overrides.js";
import { renderPaymentsView } from "./payments.js";
import { renderPolicyView } from "./policy.js";
import { renderQueueView } from "./queue.js";
import { renderSettingsView } from "./settings.js";
import { renderStaffView } from "./staff.js";
import { renderTimetableView } from "./timetable.js";
import { renderTrainingView } from "./training.js";

export const VIEW_GROUPS = {
  "Продажі": [
    { hash: "#holds", title: "Броні", render: renderHoldsView, badge: "holds" },
    { hash: "#payments", title: "Оплати", render: renderPaymentsView, badge: "payments" },
    { hash: "#handoffs", title: "Розмови", render: renderHandoffsView, badge: "handoffs" },
    { hash: "#flights", title: "Рейси", render: renderFlightsView },
    { hash: "#timetable", title: "Розклад", render: renderTimetableView },
    { hash: "#counts", title: "Підсумки", render: renderCountsView },
  ],
  "Бот": [
    { hash: "#chat", title: "Чат", render: renderChatView },
    { hash: "#queue", title: "Черга", render: renderQueueView, badge: "queue" },
    { hash: "#lessons", title: "Знання", render: renderOverridesView },
    { hash: "#training", title: "Навчання", render: renderTrainingView },
    { hash: "#policy", title: "Стратегія", render: renderPolicyView, isAdminOnly: true },
  ],
  "Агенція": [
    { hash: "#settings", title: "Налаштування", render: renderSettingsView, isAdminOnly: true },
    { hash: "#staff", title: "Працівники", render: renderStaffView, isAdminOnly: true },
    { hash: "#backups", title: "Резервні копії", render: renderBackupsView, isAdminOnly: true },
    { hash: "#audit", title: "Журнал змін", render: renderAuditView },
  ],
};
