# /ask, which is offered only when LELEKA_QA_MODEL is set.
command:
  ask: Запитання з варіантами відповіді
quiz:
  help: /ask — відповім на запитання з варіантами відповіді.
  usage: |-
    Напишіть запитання, а після знака питання — варіанти через кому або кожен з нового рядка:
    /ask Де живе риба? річка, ліс, шафа
    Варіантів має бути від 2 до {{ count }}. Запитання — до {{ total }} символів, варіант — до {{ length }}.
  answer: "Найімовірніша відповідь: {{ text }} (упевненість {{ count }}%)."
  facts: |-
    Факти з ConceptNet:
    {%- for item in items %}
    • {{ item }}
    {%- endfor %}
  no_facts: Фактів про це в ConceptNet не знайшлося.
