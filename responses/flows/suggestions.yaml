# What the bot suggests after «дорого», or a pause at the offers.
suggestion:
  day: "{{ day|day }} є дешевше: {{ price }}."
  airport: "Є дешевший рейс {{ place|from }}, це близько {{ km }} км від вашого міста вильоту: {{ price }}."
  manager: "Підібрати інший варіант допоможе менеджер{% if text %}: {{ text }}{% else %}.{% endif %}"
  watch: Можу стежити за ціною й написати, коли вона впаде.
