- name: by baggage
  start: offer
  steps:
    - say: "котрий з [валізою](@baggage)"
      acts: choose
      asks: name
      contains: ["BA 873"]

- name: by exact time
  start: offer
  steps:
    - say: "той о [18:25](@depart_time.time)"
      acts: choose
      asks: name
      contains: ["W6 2003"]

- name: by a twelve-hour time
  start: offer
  steps:
    - say: "на [6](@depart_time.time) [вечора](@depart_time.period_of_day)"
      acts: choose
      asks: name
      contains: ["W6 2003"]

- name: by the part of the day that fits best
  start: offer
  steps:
    - say: "[ранковий](@depart_time.period_of_day)"
      acts: choose
      asks: name
      contains: ["FR 2433"]
    - say: "ні, [денний](@depart_time.period_of_day)"
      acts: choose
      asks: name
      contains: ["BA 873"]
    - say: "або ж [нічний](@depart_time.period_of_day)"
      acts: choose
      asks: name

- name: by airport
  start: offer
  steps:
    - say: "що в [Лутон](@toloc.airport_name)"
      acts: choose
      asks: name
      contains: ["W6 2003"]

- name: by price
  start: offer
  steps:
    - say: "за [148](@fare_amount)"
      acts: choose
      asks: name
      contains: ["BA 873"]

- name: by exclusion and rank
  start: offer
  steps:
    - say: "тільки не [райанейр](@!airline_name), [дешевший](@offer)"
      acts: choose
      asks: name
      contains: ["W6 2003"]

- name: an ambiguous description is narrowed by the next one
  start: offer
  steps:
    - say: "без [багажу](@!baggage)"
      acts: choose
      asks: offer
      contains: ["FR 2433", "W6 2003"]
      excludes: ["BA 873"]
    - say: "[дорожчий](@offer)"
      acts: choose
      asks: name
      contains: ["W6 2003"]

- name: an offer that is not in the list is named as such
  start: offer
  steps:
    - say: "давай [лотом](@airline_name)"
      acts: choose
      same_trip: true
      asks: offer
      contains: ["немає"]

- name: a filter narrows the list, and a description lifts it
  start: offer
  steps:
    - say: "лише з [багажем](baggage)"
      asks: offer
      contains: ["BA 873"]
      excludes: ["FR 2433"]
    - say: "ні, все ж [райанейр](@airline_name)"
      acts: choose
      asks: name
      contains: ["FR 2433"]

- name: another airline excludes the one talked about
  start: offer
  steps:
    - say: "[іншою авіакомпанією](!airline_name)"
      asks: offer
      contains: ["W6 2003"]
      excludes: ["FR 2433"]

- name: a condition that cannot be applied is named
  start: offer
  steps:
    - say: "треба [місце біля проходу](condition)"
      same_trip: true
      contains: ["місце біля проходу", "не можу"]
    - say: "ціни в [доларах](currency)"
      contains: ["курсу USD"]

- name: the outbound and the return flight are selected separately
  start: offer
  steps:
    - say: "а [назад](round_trip)?"
      asks: return_date
    - say: "[21](return_date.day_number) [квітня](return_date.month_name)"
      asks: offer
      trip: {date: "2027-04-14", return_date: "2027-04-21"}
    - say: "туди [візом](@airline_name)"
      acts: choose
      asks: offer
    - say: "[вечірнім](@depart_time.period_of_day)"
      acts: choose
      asks: name
      contains: ["W6 2003", "BA 872"]
    - say: "[Остап](given_name) [Гнатюк](surname) [0501234567](phone)"
      until: done
  holds:
    - {flight: W6 2003, date: "2027-04-14", return_flight: BA 872, return_date: "2027-04-21", names: [OSTAP HNATIUK], phone: "+380501234567"}

- name: a number above the offer count is a day
  start: offer
  steps:
    - say: "[21](number)"
      asks: offer
      trip: {date: "2027-04-21"}

- name: the party is asked for before the names
  steps:
    - say: "з [Кракова](fromloc.city_name) в [Лондон](toloc.city_name) [14](depart_date.day_number) [квітня](depart_date.month_name)"
      asks: passengers
    - say: "байдуже"
      acts: any
      asks: offer
    - say: "[третій](@offer)"
      acts: choose
      asks: passengers
    - say: "[двоє](party.total)"
      asks: name
      contains: ["296 €", "BA 873"]

- name: by one passenger's price
  steps:
    - say: "[Варшава](fromloc.city_name) [Париж](toloc.city_name) [5](depart_date.day_number) [травня](depart_date.month_name) [двоє](party.total)"
      asks: offer
    - say: "по [139](@fare_amount)"
      acts: choose
      asks: name
      contains: ["AF 1147"]

- name: one leg of a selected round trip is changed
  steps:
    - say: "[Краків](fromloc.city_name) [Лондон](toloc.city_name) [14](depart_date.day_number) [квітня](depart_date.month_name) назад [21](return_date.day_number) [один](party.total)"
      asks: offer
    - say: "[брітішем](@airline_name)"
      acts: choose
      asks: name
      contains: ["BA 873", "BA 872"]
    - say: "а назад [вранці](@return_time.period_of_day)"
      acts: choose
      asks: name
      contains: ["BA 873", "FR 2432"]
    - say: "і туди краще [візом](@airline_name)"
      acts: choose
      asks: name
      contains: ["W6 2003", "FR 2432"]

- name: a sum after «за» is a price, and paying less means the cheapest
  start: offer
  steps:
    - say: "рейс за [148](@flight_number)"
      acts: choose
      contains: ["11:35"]
    - say: "ні, де [менше платити](@offer)"
      acts: choose
      contains: ["06:10"]
    - say: "тоді візьму [18:25](@depart_time.time), ми з [кумом](party.companions), [обоє дорослі](party.adults)"
      acts: choose
      contains: ["18:25"]
      trip: {passengers: 2}
