# A request for several legs.
multi_city:
  plan: |-
    Забронюємо по черзі:
    {%- for item in items %}
    • {{ item }}
    {%- endfor %}
  too_many: "За раз я беру до {{ count|plural('перельоту', 'перельотів', 'перельотів') }}. Решту назвіть потім."
  total: "Поки що разом: {{ items|join(' + ') }}. Наступний переліт."
  done: "Усі перельоти заброньовано. Разом: {{ items|join(' + ') }}."
