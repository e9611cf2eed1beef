# Where one can fly, and the next flight.
explore:
  title: |-
    Зараз у продажу:
    {%- for item in items %}
    • {{ item }}
    {%- endfor %}{% if count %}
    Є рейси й з інших міст.{% endif %}
  routes: "{{ place|from }} — {{ places|map('name')|join(', ') }}{% if count %} та ще {{ count }}{% endif %}"
  none: "Рейсів{% if route %} {{ route }}{% endif %} зараз у продажу немає."
  unlisted: Повного переліку напрямків у мене немає. Назвіть місто або лише звідки й коли, і я порівняю популярні.
next_flight:
  days: >-
    Найближчий рейс {{ route }} — {{ day|day }} ({{ day|weekday }}).
    {%- if dates %} Далі: {% for date in dates %}{{ date|day }} ({{ date|weekday }}){{ '.' if loop.last else ', ' }}{% endfor %}{% endif %}
  none: "Найближчими місяцями рейсів {{ route }} не знайшлося."
