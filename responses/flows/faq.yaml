# Side questions that have no answer. The answers are in ../faq.yaml.
out_of_scope:
  - З цим не допоможу, я розуміюся лише на авіаквитках.
  - "Вибачте, це не до мене: я шукаю тільки авіарейси."
answer:
  unknown: "Цього я не знаю. {% if text %}Запитайте в менеджера: {{ text }}{% else %}Точну відповідь дасть авіакомпанія.{% endif %}"
