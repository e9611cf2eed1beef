# Answers about shown offers and bookings.
offer_answer:
  label: >-
    {% if code %}Бронь {{ code }}, {% elif count %}Варіант {{ count }}, {% endif %}
    {%- for leg in legs %}{{ leg|airlines }} ({{ leg|flights }}){{ '' if loop.last else ' і назад ' }}{% endfor %}
  line: "{{ text }}: {{ items|join('; ') }}."
  outbound: "туди {{ items|join(', ') }}"
  return: "назад {{ items|join(', ') }}"
  one_way: це рейс в один бік
  ask_departure: "виліт {{ leg.departs|day }} ({{ leg.departs|weekday }}) о {{ leg.departs|clock }} за місцевим часом"
  ask_arrival: "приліт {{ leg.arrives|day }} о {{ leg.arrives|clock }} за місцевим часом"
  ask_duration: "у дорозі {{ leg.duration|duration }}"
  ask_stops: "{{ text }}{% if durations %}, очікування {{ durations|map('duration')|listed }}{% elif leg.is_direct %}, без пересадок{% endif %}"
  ask_airline: "летить {{ leg|airlines }}"
  ask_number: "номер рейсу {{ leg|flights }}"
  ask_aircraft: "{% if items %}літак {{ items|listed }}{% else %}тип літака невідомий{% endif %}"
  ask_airport: "виліт — {{ leg.origin|airport_name }}, приліт — {{ leg.destination|airport_name }}"
  ask_baggage: "багаж {{ text }}"
  ask_price: >-
    {{ price }} {% if count > 1 %}за {{ count|plural('квиток', 'квитки', 'квитків') }} разом,
    у середньому {{ amount|money(currency) }} за особу{% else %}за одного пасажира{% endif %}
  refund:
    allowed: квиток можна повернути, хоча може бути штраф
    refused: квиток повернути не можна
    unknown: умови повернення мені невідомі
  change:
    allowed: обміняти можна, хоча може бути доплата
    refused: обміняти не можна
    unknown: умов обміну я не знаю, але неоплачену бронь можна змінити чи скасувати безкоштовно
  ask_other: "таких даних у мене немає, це підкаже {% if text %}менеджер ({{ text }}){% else %}авіакомпанія{% endif %}"
  passengers: "Записано: {{ items|join(', ') }}{% if text %}, телефон {{ text }}{% endif %}."
  no_passengers: Даних пасажирів у мене ще немає.
  not_booked: Броні ще немає. Я оформлю її лише після вашого «так».
comparison:
  line: "• {{ text }}: {{ price }}; {{ items|join('; назад ') }}; багаж {{ source }}."
  leg: >-
    {{ leg.departs|short_day }} {{ leg.departs|clock }} {{ leg.origin|airport_name }} → {{ leg.arrives|clock }}{{ leg|day_offset }}
    {{ leg.destination|airport_name }}, {{ leg.duration|duration }}, {{ text }}
  cheapest: "Найдешевший — {{ text[0]|lower }}{{ text[1:] }}, різниця з наступним {{ amount|money(currency) }}."
  fastest: "Найшвидший — {{ text[0]|lower }}{{ text[1:] }}."
recommendation:
  match: "{{ text }}:"
  best: "Раджу {{ text[0]|lower }}{{ text[1:] }}: {{ items|listed }}."
  cheapest: він найдешевший
  nearly_cheapest: він лише трохи дорожчий за найдешевший
  baggage: багаж уже в ціні
  direct: без пересадок
  daytime: не треба вилітати вдосвіта
too_expensive:
  cheapest: "Ціни задає перевізник. Найдешевший тут — {{ text[0]|lower }}{{ text[1:] }}, {{ price }}."
  booked: Бронь ні до чого не зобовʼязує. Її можна скасувати або перенести на дешевший рейс.
