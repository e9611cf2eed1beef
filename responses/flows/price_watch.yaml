# Price watches.
watches:
  pending: Стежитиму за ціною, щойно визначимося з рейсом.
  started: "🔔 Стежу за рейсами {{ trip }}. Напишу, коли стане дешевше за {{ amount|money(currency) }} ({{ source }})."
  sampled: Щоразу перевірятиму лише частину днів і аеропортів, тож знижку можна пропустити.
  too_many: "Я стежу щонайбільше за {{ count|plural('маршрутом', 'маршрутами', 'маршрутами') }}. Спершу зупиніть зайве: /watches."
  title: "Стежу за такими рейсами:"
  item: "• {{ trip }}: найнижча ціна {{ amount|money(currency) }} · {{ source }}"
  none: Зараз я не стежу за жодною ціною.
  which: За чим більше не стежити?
  stopped: "Більше не стежу за рейсами {{ trip }}."
  dropped: "🔔 Подешевшало! Рейси {{ trip }}. Було {{ amount|money(currency) }}, тепер:"
command:
  watches: Стеження за цінами
button:
  watch: 🔔 Стежити за ціною
  unwatch: "Не стежити: {{ origin|name }} — {{ destination|name }}"
  open_watch: Показати рейси
  stop_watching: Більше не стежити
