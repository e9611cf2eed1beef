- name: a name is given one word at a time
  start: name
  steps:
    - say: "[Віра](given_name)"
      asks: name
      contains: ["прізвище"]
    - say: "[Сокіл](surname)"
      asks: phone
    - say: "[0501234567](phone)"
      asks: hold
      contains: ["VIRA SOKIL"]

- name: more names than seats enlarge the party
  start: name
  steps:
    - say: "[Віра](given_name) і [Гнат](given_name) [Сокіл](surname)"
      asks: phone
      contains: ["114 €"]
      trip: {passengers: 2}

- name: one field is corrected at the confirmation
  start: hold
  steps:
    - say: "прізвище [Hnatyuk](surname)"
      acts: edit_passenger
      asks: hold
      contains: ["OSTAP HNATYUK"]
    - say: "[номер](~phone) не той"
      acts: edit_passenger
      asks: phone
    - say: "[+48 600 100 200](phone)"
      asks: hold
    - say: "виправити [імʼя](~given_name)"
      acts: edit_passenger
      asks: name
      same_trip: true
    - say: "[Остапій](given_name)"
      asks: hold
      contains: ["OSTAPII HNATYUK", "48600100200"]

- name: the right passenger of two is corrected
  steps:
    - say: "[Краків](fromloc.city_name) [Лондон](toloc.city_name) [14](depart_date.day_number) [квітня](depart_date.month_name) [двоє](party.total)"
      asks: offer
    - say: "[перший](@offer)"
      acts: choose
      asks: name
    - say: "[Віра](given_name) [Сокіл](surname), [Гнат](given_name) [Лозко](surname), [0501234567](phone)"
      asks: hold
    - say: "у [Віри](#given_name) прізвище [Сокол](surname)"
      acts: edit_passenger
      contains: ["VIRA SOKOL", "HNAT LOZKO"]
    - say: "у [другого](#passenger) імʼя [Ігнат](given_name)"
      acts: edit_passenger
      contains: ["VIRA SOKOL", "IHNAT LOZKO"]
    - say: "замість [Віри](!given_name) полетить [Зоя](given_name) [Мак](surname)"
      acts: edit_passenger
      contains: ["ZOIA MAK", "IHNAT LOZKO"]
      excludes: ["VIRA"]
    - say: "[Ігнат](!given_name) не летить"
      acts: edit_passenger
      asks: hold
      contains: ["ZOIA MAK"]
      excludes: ["LOZKO"]
      trip: {passengers: 1}

- name: a passenger is added with a name
  start: hold
  steps:
    - say: "додай [дружину](party.added) [Зоя](given_name) [Гнатюк](surname)"
      asks: hold
      contains: ["OSTAP HNATIUK", "ZOIA HNATIUK", "114 €"]

- name: details and the flight survive a change of date
  start: hold
  steps:
    - say: "ой, на [15](depart_date.day_number)-те"
      asks: hold
      contains: ["W6 2003", "OSTAP HNATIUK"]
      trip: {date: "2027-04-15"}

- name: a question about another date shows its offers
  start: hold
  steps:
    - say: "а що на [15](depart_date.day_number)-те?"
      asks: offer
    - say: "той самий рейс"
      acts: choose
      asks: hold
      contains: ["W6 2003", "OSTAP HNATIUK"]

- name: an incomplete phone is asked for again
  start: phone
  steps:
    - say: "600 100 200"
      same_trip: true
      asks: phone
      contains: ["код країни"]
