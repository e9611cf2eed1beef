- name: each attribute is answered for the offer named
  start: offer
  steps:
    - say: "довго летіти [візом](@airline_name)?"
      acts: ask_duration
      same_trip: true
      asks: offer
      contains: ["2 год 45 хв"]
      excludes: ["13:15"]
    - say: "і де він сідає"
      acts: ask_airport
      same_trip: true
      contains: ["Лутон"]
      excludes: ["Гітроу"]
    - say: "а [третій](@offer)?"
      acts: ask_same
      same_trip: true
      contains: ["LHR"]
      excludes: ["LTN"]
    - say: "валіза там є і почім"
      acts: ask_baggage+ask_price
      same_trip: true
      contains: ["23 кг", "148 €"]
    - say: "номер рейсу [найдешевшого](@offer)"
      acts: ask_number
      contains: ["FR 2433"]
      excludes: ["BA 873"]
    - say: "на чому летить [вечірній](@depart_time.period_of_day)"
      acts: ask_aircraft
      contains: ["A321"]
    - say: "а здати його можна"
      acts: ask_refund
      contains: ["невідомі"]
    - say: "він з пересадкою?"
      acts: ask_stops
      contains: ["прямий"]
    - say: "коли вони прилітають"
      acts: ask_arrival
      same_trip: true
      asks: offer
      contains: ["07:40", "13:15", "20:10"]

- name: a question selects nothing, and a pronoun then does
  start: offer
  steps:
    - say: "о котрій [брітіш](@airline_name)"
      acts: ask_departure
      asks: offer
      contains: ["11:35"]
    - say: "ага"
      acts: "yes"
      asks: offer
    - say: "ось його й беру"
      acts: choose
      asks: name
      contains: ["BA 873"]

- name: two offers are compared
  start: offer
  steps:
    - say: "чим [перший](@offer) гірший за [третій](@offer)"
      acts: compare
      same_trip: true
      asks: offer
      contains: ["STN", "LHR", "23 кг", "109 €"]
      excludes: ["W6"]

- name: a recommendation gives its reason, and a yes accepts it
  start: offer
  steps:
    - say: "що порадите"
      acts: recommend
      asks: offer
      contains: ["Раджу", "найдешевший"]
    - say: "згода"
      acts: "yes"
      asks: name
      contains: ["FR 2433"]

- name: a superlative question names one offer
  start: offer
  steps:
    - say: "який [найпізніше](@offer)"
      acts: recommend
      asks: offer
      contains: ["W6 2003"]
      excludes: ["FR 2433"]

- name: the price is the party's
  steps:
    - say: "з [Кракова](fromloc.city_name) в [Лондон](toloc.city_name) [14](depart_date.day_number) [квітня](depart_date.month_name) [троє](party.total)"
      asks: offer
    - say: "почім [брітіш](@airline_name) за [одного](party.total)"
      acts: ask_price
      same_trip: true
      contains: ["444 €", "148 €"]

- name: a question in the form is about the selected offer
  start: phone
  steps:
    - say: "о котрій будемо на місці"
      acts: ask_arrival
      asks: phone
      same_trip: true
      contains: ["20:10"]
      excludes: ["07:40"]
    - say: "кого я записав"
      acts: ask_passengers
      asks: phone
      contains: ["OSTAP HNATIUK"]

- name: a yes with a question holds nothing
  start: hold
  steps:
    - say: "так, а валіза входить?"
      acts: yes+ask_baggage
      asks: hold
      contains: ["не входить"]

- name: a question after the hold is about the booking
  start: booked
  steps:
    - say: "нагадай коли виліт"
      acts: ask_departure
      contains: ["18:25"]
      excludes: ["06:10"]
    - say: "де мій квиток"
      acts: ask_status
      contains: ["LK-"]
  holds:
    - {flight: W6 2003, date: "2027-04-14", names: [OSTAP HNATIUK], phone: "+380501234567"}

- name: an offer shown for an earlier date can be asked about and taken
  start: offer
  steps:
    - say: "а [16](depart_date.day_number)-го"
      trip: {date: "2027-04-16"}
    - say: "скільки коштував [ранковий](@depart_time.period_of_day) на [14](@depart_date.day_number)"
      acts: ask_price
      same_trip: true
      contains: ["39 €"]
    - say: "беру його"
      acts: choose
      asks: name
      contains: ["FR 2433"]
      trip: {date: "2027-04-14"}

- name: a complaint about the price changes nothing
  start: offer
  steps:
    - say: "ого які ціни"
      acts: too_expensive
      same_trip: true
      asks: offer
      contains: ["39 €"]
