# The trip and its offers in words. A list holds variants, which take turns.
field:
  origin: "{{ place|from }}"
  destination: "{{ place|to }}"
  via: "через {{ place|accusative }}"
  date: "{{ days|days }}"
  return_date: "назад {{ day|day }} ({{ day|weekday }})"
  stay: "на {{ count|plural('день', 'дні', 'днів') }}"
  same_day: назад того ж дня
  round_trip: туди й назад
  one_way: в один бік
  passengers: "{{ count|plural('пасажир', 'пасажири', 'пасажирів') }}"
  family: >-
    {{ count|plural('дорослий', 'дорослих', 'дорослих') }} та {{ children|plural('дитина', 'дитини', 'дітей') }}
    {%- if items %} ({% if items|length < children %}серед них {% endif %}{{ items|listed }}){% endif %}
  age: "{{ count|plural('рік', 'роки', 'років') }}"
  infant: немовля
  cabin:
    economy: економклас
    premium_economy: преміум-економ
    business: бізнес-клас
    first: перший клас
  either: "{{ items|join(' або ') }}"
  baggage: з багажем у ціні
  layover: "пересадка до {{ durations[0]|duration }}"
  nonstop: без пересадок
  budget: "до {{ amount|money(currency) }} за особу"
  budget_for_all: "до {{ amount|money(currency) }} на всіх"
  airline: "лише {{ airline|airline }}"
  hours: "виліт {{ text }}"
  arrival_hours: "приліт {{ text }}"
  return_hours: "виліт назад {{ text }}"
  avoided_hours: "без вильотів {{ text }}"
  sort:
    price: спершу найдешевші
    departure: спершу найраніші
    duration: спершу найшвидші
  avoided_airlines: "крім {{ airlines|map('airline')|listed }}"
  avoided_places: "крім {{ places|map('genitive')|listed }}"
  avoided_days: "крім {{ items|listed }}"
hours:
  between: "з {{ clock|clock }} до {{ until|clock }}"
  after: "після {{ clock|clock }}"
  before: "до {{ until|clock }}"
dropped:
  via: пересадка будь-де
  return_date: без зворотного рейсу
  cabin: економклас
  nonstop: можна з пересадками
  budget: без обмеження ціни
  airline: будь-яка авіакомпанія
  hours: будь-який час вильоту
  baggage: можна без багажу
  layover: пересадка будь-якої тривалості

coverage:
  sampled: "🔎 Пошук у Duffel вибірковий. Перевірено лише: {{ items|join('; ') }}. Назвіть інший день чи аеропорт, і я перевірю його."
  days: "{% for date in dates %}{{ date|day }}{% if not loop.last %}, {% endif %}{% endfor %}"
  origins: "виліт — {{ airports|map('airport')|join(', ') }}"
  destinations: "приліт — {{ airports|map('airport')|join(', ') }}"
  failed: ⚠️ Частина пошуку не вдалася, тож рейсів може бути більше. Спробуйте ще раз за кілька хвилин.
  is_truncated: 🔎 Пропозицій дуже багато, тож переглянуто лише найдешевші.
  has_unpriced_round_trips: Частину рейсів туди й назад продають у різних валютах, а свіжого курсу немає. Шукайте кожен напрямок окремо.

card:
  price: "{{ amount|money(currency) }}"
  rough_price: "{{ price }} (≈ {{ amount|money(currency) }})"
  title: >-
    {{ price }}{% if count > 1 %} за {{ count|plural('квиток', 'квитки', 'квитків') }}{% endif %}
    · {{ airlines|map('airline')|join(' + ') }} · {{ source }}
  leg: >-
    {{ leg.departs|weekday }}, {{ leg.departs|day }}: {{ leg.departs|clock }} {{ leg.origin|airport }}
    → {{ leg.arrives|clock }}{{ leg|day_offset }} {{ leg.destination|airport }}
    · {{ leg.duration|duration }}, {{ text }} · {{ leg|flights }}
  there: "🛫 {{ text }}"
  back: "↩️ {{ text }}"
  direct: прямий
  stops: "{{ count|plural('пересадка', 'пересадки', 'пересадок') }} {{ airports|map('at')|listed }}"
  landings: "{{ count|plural('проміжна посадка', 'проміжні посадки', 'проміжних посадок') }} {{ airports|map('at')|listed }}"
  operator: "✈️ Рейс {{ code }} виконує {{ airline|airline }}"
  hold_restriction:
    payment: 💳 Лише з оплатою одразу, без броні
    documents: 🛂 Лише з паспортними даними, без броні
  baggage: "🧳 Багаж: {{ text }}"
  bags: "{{ count|plural('валіза', 'валізи', 'валіз') }} на пасажира"
  bags_as_given: "{{ text }} на пасажира, входить у ціну"
  bags_by_leg: "туди {{ items[0] }}, назад {{ items[1] }}"
  no_bags: "не входить у ціну{% if text and text[0].isdigit() %}, лише {{ text }}{% endif %}"
  unknown_bags: "{{ text or 'невідомо' }}"
  source:
    demo: ДЕМО
    timetable: наш розклад
    duffel: Duffel
    duffel_test: ТЕСТ
  disclaimer:
    timetable: Рейси й ціни — з розкладу агенції.
    demo: ⚠️ Це демо-розклад, тож рейси й ціни несправжні.
    duffel: Дані з Duffel, де є не всі авіакомпанії. Ціна може змінитися.
    duffel_test: ⚠️ Це тестовий режим Duffel, тож рейси й ціни несправжні.
  local_time: Час місцевий.
  rate: "Суми в дужках — приблизно, за курсом на {{ day|digits }}."
