# What the ticketing job sends unprompted. `traveller` and `itinerary` go to the traveller, and `staff` to the staff chat.
traveller:
  price_changed: >-
    ⚠️ Вашу оплату за бронню {{ code }} отримано, але квиток ще не куплено: авіакомпанія підняла або змінила ціну.
    Менеджер уже знає: він або купить квиток за новою ціною, або поверне вам кошти.
  failed: >-
    ⚠️ Вашу оплату за бронню {{ code }} отримано, але квитка поки немає: авіакомпанія не підтвердила покупку.
    Менеджер уже знає: він або завершить покупку, або поверне вам кошти.
  order_lapsed: >-
    ⚠️ Авіакомпанія більше не тримає місць за бронню {{ code }}, і квиток не куплено.
    Менеджер уже знає й допоможе із заміною чи поверненням коштів.
  order_cancelled: >-
    ❌ Замовлення за бронню {{ code }} скасовано в авіакомпанії, тож летіти за цим квитком не можна.
    Менеджер уже знає й допоможе із заміною чи поверненням коштів.
  delayed: >-
    ⏳ Вашу оплату за бронню {{ code }} отримано, але квитка ще немає: система авіакомпанії затримує відповідь.
    Я пробую далі, і менеджер уже знає.
  changed: >-
    ⚠️ Авіакомпанія змінила або скасувала рейс за бронню {{ code }}, а подробиць я не маю.
    Менеджер уже знає й уточнить їх для вас.

staff:
  blocked: "⚠️ {{ code }}: {{ text }}"
  delayed: "⏳ {{ code }}: купівля квитка затримується, бот пробує далі. {{ text }}"
  no_tickets: "⏳ {{ code }}: {{ text }} Деякі лоукостери їх не видають. Перевірте замовлення в кабінеті Duffel."
  issued: "🎫 {{ code }}: {{ text }}"
  cheaper: "{{ code }}: Duffel узяв {{ amount|money(currency) }}, тобто менше, ніж коштувала бронь. Різниця лишилася в агенції."
  retimed: |-
    ✈️ {{ code }}: авіакомпанія змінила рейс. Прийміть або відхиліть зміну в кабінеті Duffel.
    Було: {{ trip }}.
    Стало: {{ route }}.
  changed: "✈️ {{ code }}: авіакомпанія змінила або скасувала рейс. Подробиці є лише в кабінеті Duffel, повідомте їх клієнтові."
  paid_after_cancellation: "⚠️ {{ code }}: бронь скасовано, але замовлення в Duffel оплачене. Скасуйте його в кабінеті Duffel."
  not_released: "⚠️ {{ code }}: бронь скасовано, але бот не зміг скасувати замовлення в Duffel. Перевірте його в кабінеті Duffel."

itinerary:
  title:
    first: "🧾 Маршрут за бронню {{ code }}"
    updated: "🧾 Оновлений маршрут за бронню {{ code }}"
    reminder: "⏰ Нагадую про виліт за бронню {{ code }}"
  segment: |-
    ✈️ {{ airline|airline }}, рейс {{ leg|flights }}{% if text %} (виконує {{ text }}){% endif %}
    {{ leg.departs|day }} ({{ leg.departs|weekday }}), {{ leg.departs|clock }} · {{ leg.origin|airport_name }}
    {{ leg.arrives|day }} ({{ leg.arrives|weekday }}), {{ leg.arrives|clock }} · {{ leg.destination|airport_name }}
  local_time: Час місцевий для кожного аеропорту.
  baggage: "🧳 Багаж: {{ text }}"
  passengers: "👤 {{ items|join(', ') }}"
  ticket: "🎫 {{ code }}{% if text %} · {{ text }}{% endif %}"
  awaiting_airline: Авіакомпанії оплачено. Номери квитків надішлю, щойно вона їх видасть.
  awaiting_staff: Це ще не квиток. Квиток надішле менеджер.
  reference: "Код для реєстрації на рейс: {{ code }}."
  check_in: Перевірте документи й час реєстрації на сайті авіакомпанії.
  demo: ⚠️ Це демо-бронь, справжнього місця в літаку за нею немає.
  calendar: 📅 Відкрийте цей файл, щоб додати рейси до календаря.
  event: "✈️ {{ leg|flights }}: {{ leg.origin|airport }} → {{ leg.destination|airport }}"
  event_location: "{{ leg.origin|airport_name }}"
  event_description: "Бронь {{ code }}. Виліт о {{ leg.departs|clock }}, приліт о {{ leg.arrives|clock }}, час місцевий."
