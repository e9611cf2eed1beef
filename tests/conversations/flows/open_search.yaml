- name: origins are compared in one reply
  steps:
    - say: "у [Рим](toloc.city_name) [5](depart_date.day_number) [травня](depart_date.month_name) з [Кракова](fromloc.city_name) чи з [Будапешта](fromloc.city_name)"
      acts: compare
      asks: offer
      contains: ["34 €", "52 €"]
    - say: "[найдешевший](@offer)"
      acts: choose
      asks: passengers
      trip: {origin: "BUD"}

- name: a compared destination is picked by name
  steps:
    - say: "з [Варшави](fromloc.city_name) [5](depart_date.day_number) [травня](depart_date.month_name) в [Париж](toloc.city_name) чи [Барселону](toloc.city_name), [один](party.total)"
      acts: compare
      asks: offer
      contains: ["46 €", "79 €"]
    - say: "[Барселона](city_name)"
      asks: offer
      excludes: ["W6 1351"]
      trip: {destination: "BCN", origin: "WAW"}

- name: dates are compared
  steps:
    - say: "[Краків](fromloc.city_name) [Рим](toloc.city_name) [5](depart_date.day_number) [чи](or) [9](depart_date.day_number) [травня](depart_date.month_name) [один](party.total)"
      asks: offer
      contains: ["5 травня", "9 травня"]
      excludes: ["7 травня"]
    - say: "[вечірній](@depart_time.period_of_day) [9](@depart_date.day_number)-го"
      acts: choose
      asks: name
      contains: ["W6 2047"]
      trip: {date: "2027-05-09"}

- name: the routes on sale are listed
  steps:
    - say: "куди можна полетіти"
      acts: explore
      asks: origin
      contains: ["Дублін", "Лісабон"]
    - say: "з [Будапешта](fromloc.city_name)"
      asks: destination

- name: anywhere compares the destinations on sale
  steps:
    - say: "кудись із [Кракова](fromloc.city_name) [5](depart_date.day_number) [травня](depart_date.month_name)"
      acts: explore
      asks: offer
      contains: ["Лондон", "Рим", "39 €", "52 €"]

- name: the next flight is found
  steps:
    - say: "коли найближчий із [Жешува](fromloc.city_name) в [Дублін](toloc.city_name), я [сам](party.total)"
      acts: next_flight
      asks: offer
      contains: ["16 березня", "20 березня"]
      trip: {date: "2027-03-16"}
    - say: "на нього"
      acts: choose
      asks: name

- name: an open jaw is two bookings with a total
  steps:
    - say: "з [Будапешта](fromloc.city_name) в [Рим](toloc.city_name) [3](depart_date.day_number) [травня](depart_date.month_name), назад з [Мілана](fromloc.city_name) в [Кишинів](toloc.city_name) [9](depart_date.day_number), [один](party.total)"
      acts: multi_city
      asks: offer
      contains: ["по черзі"]
    - say: "[найдешевший](@offer)"
      acts: choose
      asks: name
    - say: "[Остап](given_name) [Гнатюк](surname) [0501234567](phone)"
      asks: hold
    - say: "так"
      acts: "yes"
      asks: offer
      contains: ["34 €"]
      trip: {origin: "MIL", date: "2027-05-09"}
    - say: "[перший](@offer)"
      acts: choose
      asks: hold
    - say: "так"
      acts: "yes"
      contains: ["Разом: 102 €"]
  holds:
    - {flight: FR 8412, date: "2027-05-03", names: [OSTAP HNATIUK], phone: "+380501234567"}
    - {flight: W6 3962, date: "2027-05-09", names: [OSTAP HNATIUK], phone: "+380501234567"}
