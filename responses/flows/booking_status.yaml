# Listing bookings, and news of them.
command:
  holds: Мої броні
holds:
  item:
    held: "Бронь {{ code }}, діє до {{ moment|clock }} {{ moment|day }} ({{ text }}):"
    confirmed: "Бронь {{ code }}, підтверджена:"
    paid: "Бронь {{ code }}, оплачена:"
  needs_payment: "Щоб бронь не спливла, оплатіть її: /pay."
  unpaid: "Оплатити бронь: /pay."
  staff_will_call: "Менеджер звʼяжеться з вами щодо оплати{% if text %} за номером {{ text }}{% endif %}."
  receipt_pending: "Квитанцію за бронь {{ code }} перевіряє менеджер."
  refund_due: "Менеджер має повернути вам кошти за бронь {{ code }}."
  locked:
    paid: "Бронь {{ code }} уже оплачено, тож змінити чи скасувати її та повернути кошти може лише менеджер{% if text %}: {{ text }}{% else %}.{% endif %}"
    receipt: "Квитанцію за бронь {{ code }} ще перевіряють, тож змінити чи скасувати бронь може лише менеджер{% if text %}: {{ text }}{% else %}.{% endif %}"
  call_staff: "Покликати його: /manager."
  needs_confirming: Щоб бронь не спливла, її має підтвердити менеджер.
  kyiv_time: за київським часом
  demo: ⚠️ Це демо-бронь, справжнього місця в літаку за нею немає.
  none: Чинних броней у вас немає.
  news:
    reminder: "⏰ Нагадую: бронь {{ code }} спливає о {{ moment|clock }} {{ moment|day }} ({{ text }})."
    confirmed: "✅ Менеджер підтвердив бронь {{ code }}. Тепер вона не спливе."
    paid: "✅ Оплату отримано, дякуємо! Бронь {{ code }} оплачено й підтверджено, тепер вона не спливе."
    extended: "⏳ Бронь {{ code }} продовжено до {{ moment|clock }} {{ moment|day }} ({{ text }})."
    cancelled: "❌ Менеджер скасував бронь {{ code }}."
    expired: "⌛ Термін броні {{ code }} минув, місця за вами більше не тримаємо."
    flight_dropped: "❌ Рейс за бронню {{ code }} скасовано, тож і броні більше немає. Менеджери вже знають і допоможуть із заміною чи поверненням коштів."
    retimed: &previous_schedule |-
      ⚠️ Рейс за бронню {{ code }} змінено. Було:
      {%- for leg in legs %}
      {{ leg.departs|day }}, {{ leg.departs|clock }} → {{ leg.arrives|clock }}{{ leg|day_offset }}, {{ leg|flights }}
      {%- endfor %}
    moved: *previous_schedule
    new_schedule: "Тепер:"
  tickets: "🎫 {{ items|join(', ') }}"
  no_ticket: ⚠️ Чинного квитка за цією бронню немає. Менеджер уже знає.
  passengers: "👤 {{ items|join(', ') }}"
  price_expires: "Ціна гарантована лише до {{ moment|clock }} {{ moment|day }} ({{ text }}), далі вона може змінитися."
button:
  cancel: "Скасувати {{ code }}"
  pay: 💳 Оплатити
