- name: a corrected name is restored
  start: hold
  steps:
    - say: "прізвище [Гнатко](surname)"
      acts: edit_passenger
      contains: ["OSTAP HNATKO"]
    - say: "ні, верни"
      acts: undo
      asks: hold
      contains: ["OSTAP HNATIUK", "W6 2003"]

- name: a cancelled hold is made again
  start: booked
  steps:
    - say: "скасуй"
      acts: cancel_hold
      until: done
    - say: "ой, верни"
      acts: undo
      until: done
  holds:
    - {flight: W6 2003, date: "2027-04-14", names: [OSTAP HNATIUK], phone: "+380501234567"}

- name: undo restores the previous date, then the one before
  start: offer
  steps:
    - say: "а [15](depart_date.day_number)"
      trip: {date: "2027-04-15"}
    - say: "або [18](depart_date.day_number)"
      trip: {date: "2027-04-18"}
    - say: "верни назад"
      acts: undo
      trip: {date: "2027-04-15"}
    - say: "ще раз назад"
      acts: undo
      trip: {date: "2027-04-14"}
    - say: "ні, все ж як щойно"
      acts: undo
      trip: {date: "2027-04-15"}

- name: undo of one field keeps the later changes
  start: offer
  steps:
    - say: "в [Рим](toloc.city_name)"
      trip: {destination: "ROM"}
    - say: "нас [двоє](party.total)"
      trip: {passengers: 2}
    - say: "поверни [місто](~toloc.city_name)"
      acts: undo
      trip: {destination: "LON", passengers: 2}

- name: the first trip is restored
  start: offer
  steps:
    - say: "[15](depart_date.day_number)"
      trip: {date: "2027-04-15"}
    - say: "[Рим](toloc.city_name)"
      trip: {destination: "ROM"}
    - say: "як на самому початку"
      acts: restore_first
      trip: {destination: "LON", date: "2027-04-14"}

- name: undo skips the answers that only filled blanks
  steps:
    - say: "з [Кракова](fromloc.city_name) в [Лондон](toloc.city_name) [14](depart_date.day_number) [квітня](depart_date.month_name)"
      asks: passengers
    - say: "на [16](depart_date.day_number)-те"
      trip: {date: "2027-04-16"}
    - say: "[двоє](party.total)"
      asks: offer
    - say: "як було"
      acts: undo
      trip: {date: "2027-04-14", passengers: 2}

- name: the previous offer is selected again
  start: hold
  steps:
    - say: "краще [брітіш](@airline_name)"
      acts: choose
      asks: hold
      contains: ["BA 873"]
    - say: "ні, попередній"
      acts: undo
      asks: hold
      contains: ["W6 2003"]
    - say: "так"
      acts: "yes"
  holds:
    - {flight: W6 2003, date: "2027-04-14", names: [OSTAP HNATIUK], phone: "+380501234567"}

- name: undo and a choice in one message
  start: offer
  steps:
    - say: "[17](depart_date.day_number)"
      trip: {date: "2027-04-17"}
    - say: "стару [дату](~depart_date.date) і [дорогий](@offer)"
      acts: undo+choose
      asks: name
      contains: ["BA 873"]
      trip: {date: "2027-04-14"}

- name: starting over and swapping can be undone
  start: offer
  steps:
    - say: "навпаки"
      acts: swap
      trip: {origin: "LON"}
    - say: "ой ні"
      acts: undo
      trip: {origin: "KRK"}
    - say: "спочатку"
      acts: start_over
      asks: origin
    - say: "верни все"
      acts: undo
      asks: offer
      trip: {origin: "KRK", destination: "LON", date: "2027-04-14"}

- name: with nothing to undo the trip stays
  start: offer
  steps:
    - say: "відміни"
      acts: undo
      same_trip: true
      contains: ["нічого не змінюю"]

- name: asides change nothing and hold nothing
  start: hold
  steps:
    - say: "кум з [Риму](*city_name) приїде [20го](*depart_date.day_number)"
      acts: remark
      same_trip: true
      asks: hold
    - say: "у нас обстріл"
      acts: emergency
      same_trip: true
      contains: ["Бережіть"]
      excludes: ["Забронювати"]
    - say: "ок"
      acts: "yes"
      asks: hold
      excludes: ["Заброньовано"]
    - say: "секунду"
      acts: pause
      same_trip: true
      asks: hold
    - say: "я тут"
      acts: resume
      asks: hold
      contains: ["Забронювати"]

- name: a month after a day keeps the day
  steps:
    - say: "[Краків](fromloc.city_name) [Лондон](toloc.city_name)"
      asks: date
    - say: "[18](number)"
      trip: {date: "2027-03-18"}
    - say: "[квітня](depart_date.month_name)"
      trip: {date: "2027-04-18", date_to: null}

- name: a party is restated
  steps:
    - say: "[Краків](fromloc.city_name) [Лондон](toloc.city_name) нас [четверо](party.total)"
      trip: {passengers: 4}
    - say: "[всі дорослі](party.adults)"
      trip: {passengers: 4}
    - say: "[без одного](party.added)"
      trip: {passengers: 3}
