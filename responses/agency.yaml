# The agency's settings: field labels and validation errors. These are `str.format` templates.
default_name: Лелека

field.name: Імʼя бота
field.greeting: Привітання
field.markup_percent: Націнка, %
field.markup_amount: Збір за місце
field.markup_currency: Валюта збору
field.is_timetable_marked_up: Додавати націнку й до власних рейсів
field.requires_birth_date: Питати дату народження
field.requires_gender: Питати стать
field.requires_passport: Питати паспорт (номер, строк дії, громадянство)
field.reminder_hours: За скільки годин нагадувати про виліт

error.unknown_field: "Налаштування «{name}» немає. Є такі: {names}."
error.too_long: "символів має бути не більше {limit}, а тут {length}."
error.control_character: "текст містить недруковані символи. Наберіть його заново."
error.no_letters: "потрібна хоча б одна літера або цифра."
error.decimal: "потрібне число від 0 до {limit}, не більше двох знаків після коми, а тут «{value}»."
error.integer: "потрібне ціле число від 0 до {limit}, а тут «{value}»."
error.choice: "можливі значення: {choices}."
error.corrupt: "Запис із налаштуваннями агенції пошкоджено. Збережіть їх заново або відновіть резервну копію."
