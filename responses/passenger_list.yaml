# An airline's passenger list. These are `str.format` templates.
column.row_number: "№"
column.surname: Прізвище
column.given_name: Імʼя
column.type: Тип
column.age: Вік
column.birth_date: Дата народження
column.gender: Стать
column.accompanying_adult: На руках у
column.passport: Паспорт
column.passport_expiry: Дійсний до
column.citizenship: Громадянство
column.flight: Рейс
column.origin: Звідки
column.destination: Куди
column.departs: Виліт
column.code: Код
column.status: Стан
column.ticket: Квиток
column.phone: Телефон
column.note: Примітка

note.erased: Дані пасажира стерто на його прохання.
note.own_seat: Немовля з окремим місцем.
note.no_birth_dates: Дат народження в броні немає.
note.child_ages: "Вік дітей у ній: {ages}."
note.lap_infants: "Немовлят без місця: {count}."

error.none_confirmed: "На рейс {flight} немає оплачених або підтверджених броней."
error.no_bookings: "На рейс {flight} немає чинних броней."
