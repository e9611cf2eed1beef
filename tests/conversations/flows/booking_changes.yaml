- name: a cancellation survives a remark and needs a yes
  start: booked
  steps:
    - say: "не лечу"
      acts: cancel_hold
      asks: cancellation
    - say: "шкода звісно"
      acts: remark
      asks: cancellation
    - say: "хоча ні"
      acts: "no"
      contains: ["залишається"]
    - say: "таки скасуй"
      acts: cancel_hold
      until: done

- name: a move keeps the flight and leaves one hold
  start: booked
  steps:
    - say: "посунь на [день пізніше](depart_date.shift)"
      acts: change_booking
      asks: hold
      contains: ["замість броні"]
    - say: "так"
      acts: "yes"
      contains: ["Попередню бронь"]
  holds:
    - {flight: W6 2003, date: "2027-04-15", names: [OSTAP HNATIUK], phone: "+380501234567"}

- name: a move to another flight
  start: booked
  steps:
    - say: "перебронюй на [ранковий](@depart_time.period_of_day)"
      acts: change_booking
      until: done
  holds:
    - {flight: FR 2433, date: "2027-04-14", names: [OSTAP HNATIUK], phone: "+380501234567"}

- name: a move asks what to change
  start: booked
  steps:
    - say: "треба змінити бронь"
      acts: change_booking
      asks: change
    - say: "на [19](depart_date.day_number)-те"
      until: done
  holds:
    - {flight: W6 2003, date: "2027-04-19", names: [OSTAP HNATIUK], phone: "+380501234567"}

- name: a declined move keeps the hold
  start: booked
  steps:
    - say: "перенеси на [16](depart_date.day_number)"
      acts: change_booking
      asks: hold
    - say: "ні"
      acts: "no"
      contains: ["залишається"]
      trip: {date: "2027-04-14"}
  holds:
    - {flight: W6 2003, date: "2027-04-14", names: [OSTAP HNATIUK], phone: "+380501234567"}

- name: a move is undone
  start: booked
  steps:
    - say: "перенеси на [16](depart_date.day_number)"
      acts: change_booking
      until: done
    - say: "ні, поверни як було"
      acts: undo
      until: done
  holds:
    - {flight: W6 2003, date: "2027-04-14", names: [OSTAP HNATIUK], phone: "+380501234567"}

- name: an offer chosen while browsing replaces the hold
  start: booked
  steps:
    - say: "а що є на [17](depart_date.day_number)?"
      asks: offer
    - say: "[перший](@offer)"
      acts: choose
      asks: hold
      contains: ["замість броні"]
    - say: "так"
      acts: "yes"
  holds:
    - {flight: FR 2433, date: "2027-04-17", names: [OSTAP HNATIUK], phone: "+380501234567"}

- name: a cancellation with a new date is a move
  start: booked
  steps:
    - say: "скасуй і зроби на [22](depart_date.day_number)"
      acts: cancel_hold
      until: done
  holds:
    - {flight: W6 2003, date: "2027-04-22", names: [OSTAP HNATIUK], phone: "+380501234567"}

- name: a booked name is corrected in place
  start: booked
  steps:
    - say: "прізвище має бути [Hnatyuk](surname)"
      acts: edit_passenger
      asks: hold
      contains: ["Зберегти"]
    - say: "так"
      acts: "yes"
      contains: ["оновлено"]
  holds:
    - {flight: W6 2003, date: "2027-04-14", names: [OSTAP HNATYUK], phone: "+380501234567"}

- name: a passenger joins a booking
  start: booked
  steps:
    - say: "додайте [ще одного](party.added)"
      acts: change_booking
      asks: name
    - say: "[Зоя](given_name) [Мак](surname)"
      until: done
  holds:
    - {flight: W6 2003, date: "2027-04-14", names: [OSTAP HNATIUK, ZOIA MAK], phone: "+380501234567"}

- name: a further ticket is a booking of its own
  start: booked
  steps:
    - say: "[ще один](party.added) квиток для сестри"
      acts: new_trip
      asks: offer
      trip: {passengers: 1}
    - say: "на той самий"
      acts: choose
      asks: name
    - say: "[Зоя](given_name) [Мак](surname)"
      asks: phone
    - say: "[номер](~phone) той же"
      acts: reuse_passengers
      until: done
    - say: "скасуй бронь"
      acts: cancel_hold
      asks: booking
    - say: "ту що на [Остапа](#given_name)"
      until: done
  holds:
    - {flight: W6 2003, date: "2027-04-14", names: [ZOIA MAK], phone: "+380501234567"}

- name: passengers are reused, and one of two bookings is cancelled
  start: booked
  steps:
    - say: "ще з [Варшави](fromloc.city_name) в [Париж](toloc.city_name) [3](depart_date.day_number) [травня](depart_date.month_name)"
      acts: new_trip
      asks: offer
    - say: "[найдешевший](@offer)"
      acts: choose
      asks: name
    - say: "дані ті ж"
      acts: reuse_passengers
      until: done
    - say: "зніми ту що в [Лондон](#toloc.city_name)"
      acts: cancel_hold
      until: done
  holds:
    - {flight: W6 1351, date: "2027-05-03", names: [OSTAP HNATIUK], phone: "+380501234567"}

- name: the way back after a hold is a second booking
  start: booked
  steps:
    - say: "а [назад](round_trip) [21](return_date.day_number)-го"
      asks: offer
      trip: {origin: "LON", destination: "KRK", date: "2027-04-21"}
    - say: "[дешевший](@offer)"
      acts: choose
      until: done
  holds:
    - {flight: W6 2003, date: "2027-04-14", names: [OSTAP HNATIUK], phone: "+380501234567"}
    - {flight: FR 2432, date: "2027-04-21", names: [OSTAP HNATIUK], phone: "+380501234567"}

- name: a relative leaves a booking
  steps:
    - say: "[Краків](fromloc.city_name) [Лондон](toloc.city_name) [14](depart_date.day_number) [квітня](depart_date.month_name) [двоє](party.total)"
      asks: offer
    - say: "[другий](@offer)"
      acts: choose
      asks: name
    - say: "[Зоя](given_name) [Мак](surname), [Остап](given_name) [Гнатюк](surname), [0501234567](phone)"
      until: done
    - say: "[дружина](!party.companions) не летить"
      until: done
  holds:
    - {flight: W6 2003, date: "2027-04-14", names: [OSTAP HNATIUK], phone: "+380501234567"}

- name: a move of the return day alone makes a new hold
  start: offer
  steps:
    - say: "назад [20](return_date.day_number) [квітня](return_date.month_name)"
    - say: "[перший](@offer)"
      acts: choose
    - say: "[Остап](given_name) [Гнатюк](surname) [0501234567](phone)"
      until: done
    - say: "повернення зсуньте на [23](return_date.day_number)"
      acts: change_booking
      until: done
  holds:
    - {flight: FR 2433, date: "2027-04-14", return_flight: FR 2432, return_date: "2027-04-23", names: [OSTAP HNATIUK], phone: "+380501234567"}

- name: a reference that fits no booking is the new flight
  start: booked
  steps:
    - say: "хай бронь буде на [ранковому](#depart_time.period_of_day)"
      acts: change_booking
      until: done
  holds:
    - {flight: FR 2433, date: "2027-04-14", names: [OSTAP HNATIUK], phone: "+380501234567"}

- name: a cancellation with no new value is not a move
  start: booked
  steps:
    - say: "лондонську приберіть"
      acts: cancel_hold+change_booking
      until: done
