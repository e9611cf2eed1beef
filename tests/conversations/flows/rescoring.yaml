- name: a filter that may be a choice selects its one offer
  start: offer
  steps:
    - say: "мені б [брітіш](airline_name)"
      acts: value/choose
      asks: name
      contains: ["11:35"]

- name: a filter in a question only filters
  start: offer
  steps:
    - say: "а є [брітіш](airline_name)"
      acts: value/choose
      asks: offer

- name: a mentioned date that was searched identifies the offer
  start: offer
  steps:
    - say: "а [17](depart_date.day_number)?"
    - say: "візьму [візз](@airline_name), який бачив [14](*depart_date.day_number)"
      acts: choose
      asks: name
      trip: {date: "2027-04-14"}

- name: any other mentioned date is ignored
  start: offer
  steps:
    - say: "а [17](depart_date.day_number)?"
    - say: "візьму [візз](@airline_name), аванс буде [12](*depart_date.day_number)"
      acts: choose
      trip: {date: "2027-04-17"}

- name: a possible remark leaves the form's date
  start: hold
  steps:
    - say: "а [22](depart_date.day_number) в мене день народження"
      acts: value/remark
      same_trip: true
      asks: hold

- name: an undo that names the beginning restores the first value
  start: offer
  steps:
    - say: "а [17](depart_date.day_number)?"
    - say: "а [19](depart_date.day_number)?"
    - say: "давайте [число](~depart_date.date), з якого починали спочатку"
      acts: choose
      trip: {date: "2027-04-14"}
      asks: offer

- name: an undo leaves the place that it names
  start: offer
  steps:
    - say: "в [Рим](toloc.city_name) замість [Лондона](toloc.city_name)"
      trip: {destination: ROM}
    - say: "бог з ним з [Римом](toloc.city_name), назад"
      acts: undo
      trip: {destination: LON}

- name: a self-correction keeps the second value
  start: offer
  steps:
    - say: "до [Парижа](toloc.city_name), точніше до [Рима](toloc.city_name)"
      trip: {destination: ROM}
      excludes: ["Париж"]

- name: a passenger who is struck out leaves the party
  start: offer
  steps:
    - say: "нас [двоє](party.total)"
    - say: "[перший](@offer)"
      acts: choose
    - say: "[Ярина](given_name) та [Остап](given_name) [Гнатюк](surname) [0501234567](phone)"
    - say: "[Ярину](#given_name) приберіть"
      acts: edit_passenger
      until: done
      trip: {passengers: 1}
  holds:
    - {flight: FR 2433, date: "2027-04-14", names: [OSTAP HNATIUK], phone: "+380501234567"}

- name: an untagged rank identifies the offer
  start: offer
  steps:
    - say: "що за літак у найдорожчого"
      acts: ask_aircraft
      contains: ["A320"]
      excludes: ["737"]

- name: a mislabelled airline still selects
  start: offer
  steps:
    - say: "[британський](@surname)"
      acts: choose
      contains: ["11:35"]
      asks: name

- name: attributes outrank a position that contradicts them
  start: offer
  steps:
    - say: "отой [другий](@offer), [ранковий](@depart_time.period_of_day)"
      acts: choose
      contains: ["06:10"]

- name: a price that no offer has selects none
  start: offer
  steps:
    - say: "за [19](@fare_amount)"
      acts: choose
      asks: offer

- name: another month with the same day keeps the day
  start: offer
  steps:
    - say: "число те саме, але [червень](depart_date.month_name)"
      trip: {date: "2027-06-14"}

- name: an unknown town at the name prompt is a surname
  start: name
  steps:
    - say: "[Шпирка](city_name)"
      contains: ["SHPYRKA"]
      same_trip: true

- name: an untagged word narrows an ambiguous choice
  start: offer
  steps:
    - say: "той що [без валізи](@!baggage), але дорожчий"
      acts: choose
      contains: ["18:25"]
      asks: name

- name: an untagged word never overrules a clear choice
  start: offer
  steps:
    - say: "хай [візз](@airline_name), багаж потім докуплю"
      acts: choose
      contains: ["18:25"]
      asks: name

- name: a value act with no value gives way to the runner-up
  start: offer
  steps:
    - say: "а [17](depart_date.day_number)?"
    - say: "крок назад"
      acts: value/undo
      trip: {date: "2027-04-14"}

- name: an uncertain undo clears no answer
  start: offer
  steps:
    - say: "це я просто так"
      acts: undo/remark
      same_trip: true

- name: a further name with a word of addition enlarges the party
  start: hold
  steps:
    - say: "допишіть [Ярину](given_name) [Гнатюк](surname)"
      until: done
  holds:
    - {flight: W6 2003, date: "2027-04-14", names: [OSTAP HNATIUK, YARYNA HNATIUK], phone: "+380501234567"}

- name: a phone that is tagged as a date stays a phone
  start: name
  steps:
    - say: "[Остап](given_name) [Гнатюк](surname) [0501234567](depart_date.date)"
      same_trip: true
      asks: hold

- name: an untagged attribute is the target of a move
  start: booked
  steps:
    - say: "хочу натомість квиток з валізою"
      acts: change_booking
      until: done
  holds:
    - {flight: BA 873, date: "2027-04-14", names: [OSTAP HNATIUK], phone: "+380501234567"}

- name: offers named before «інший» are passed over
  start: offer
  steps:
    - say: "[райан](@airline_name) зарано, [брітіш](@airline_name) задорого, хай той що [залишився](@offer)"
      acts: choose
      contains: ["18:25"]
      asks: name

- name: the last clause of a contradictory choice counts
  start: offer
  steps:
    - say: "син радив [брітіш](@airline_name), та я все ж візьму за [57](@fare_amount)"
      acts: choose
      contains: ["18:25"]

- name: a contradiction within one clause selects nothing
  start: offer
  steps:
    - say: "[брітіш](@airline_name) за [57](@fare_amount)"
      acts: choose
      asks: offer

- name: a mentioned airport decides an open choice
  start: offer
  steps:
    - say: "машина стоїть у [Лутоні](*airport_name), отже туди й бронюйте"
      acts: book
      contains: ["18:25"]
      asks: name

- name: a rank applies among the offers with a bag
  start: offer
  steps:
    - say: "треба з валізою, а з них [найдешевший](@offer)"
      acts: choose
      contains: ["11:35"]

- name: a choice that names the beginning restores the first selection
  start: name
  steps:
    - say: "[перший](@offer)"
      acts: choose
    - say: "[третій](@offer)"
      acts: choose
    - say: "хай буде обраний спершу"
      acts: choose
      contains: ["18:25"]

- name: a bare date adds no return flight
  start: offer
  steps:
    - say: "а [18](return_date.day_number)?"
      trip: {date: "2027-04-18", return_date: null}

- name: a bare date after a new return day is another return day
  start: offer
  steps:
    - say: "назад [20](return_date.day_number)"
    - say: "а якщо [22](depart_date.day_number)"
      trip: {date: "2027-04-14", return_date: "2027-04-22"}

- name: a length after «того» counts from the trip
  start: offer
  steps:
    - say: "а [через три дні](depart_date.date_relative) після того"
      trip: {date: "2027-04-17"}

- name: an undo spares the field that is to be kept
  start: offer
  steps:
    - say: "в [Рим](toloc.city_name) [19](depart_date.day_number)"
    - say: "[число](~depart_date.date) не чіпайте, а [місто](~toloc.city_name) відкотіть"
      acts: undo
      trip: {destination: LON, date: "2027-04-19"}

- name: the last digits of the phone are corrected
  start: hold
  steps:
    - say: "останні дві цифри [76](number), а не [67](!number)"
      acts: edit_passenger
      same_trip: true
      contains: ["380501234576"]

- name: a lone name after «прізвище» is the surname
  start: hold
  steps:
    - say: "прізвище в мене тепер [Гриб](given_name)"
      acts: edit_passenger
      contains: ["OSTAP HRYB"]

- name: a difference is between the described offer and the last one discussed
  start: offer
  steps:
    - say: "коли сідає [брітіш](@airline_name)"
      acts: ask_arrival
    - say: "наскільки він дорожчий від [візза](@airline_name)"
      acts: ask_price
      contains: ["91"]

- name: the one offer with a bag gets the focus
  start: offer
  steps:
    - say: "де дають валізу"
      acts: ask_baggage
    - say: "його й беру"
      acts: choose
      contains: ["11:35"]
      asks: name

- name: a possible remark with no word of request overwrites nothing
  start: offer
  steps:
    - say: "тітка вчора телефонувала аж із [Мадрида](fromloc.city_name)"
      acts: value/remark
      same_trip: true

- name: a possible remark with a word of request is a change
  start: offer
  steps:
    - say: "тітка запрошує пізніше, тому їдемо [19](depart_date.day_number)"
      acts: value/remark
      trip: {date: "2027-04-19"}

- name: a follow-up about the way back asks for a return
  start: offer
  steps:
    - say: "а [звідти](leg)?"
      acts: ask_same
      asks: return_date

- name: a follow-up with no earlier question is a filter
  start: offer
  steps:
    - say: "а [брітішем](@airline_name)?"
      acts: ask_same
      trip: {airline: BA}

- name: a date after a request for a return is the return
  steps:
    - say: "[Краків](fromloc.city_name) [Лондон](toloc.city_name) [14](depart_date.day_number) [квітня](depart_date.month_name)"
    - say: "зі [зворотним](round_trip)"
    - say: "[21](depart_date.day_number) [квітня](depart_date.month_name)"
      trip: {date: "2027-04-14", return_date: "2027-04-21"}

- name: a direction word gives a date its role
  start: offer
  steps:
    - say: "туди [16](return_date.day_number), назад [23](depart_date.day_number)"
      trip: {date: "2027-04-16", return_date: "2027-04-23"}

- name: a weekday of the same week lies in the calendar week
  start: offer
  steps:
    - say: "[неділя](depart_date.day_name) того самого тижня"
      trip: {date: "2027-04-18"}
    - say: "або [понеділок](depart_date.day_name) того ж тижня"
      trip: {date: "2027-04-12"}

- name: a reversed route with a return date keeps the route
  start: offer
  steps:
    - say: "з [Лондона](fromloc.city_name) до [Кракова](toloc.city_name) вертатимусь [25](return_date.day_number)"
      trip: {origin: KRK, destination: LON, return_date: "2027-04-25"}

- name: a city that opened the chat becomes the origin
  steps:
    - say: "[Прага](city_name)"
    - say: "на [Рим](toloc.city_name)"
      trip: {origin: PRG, destination: ROM}

- name: the one mentioned city abroad is the destination
  steps:
    - say: "онука вчиться у [Відні](*city_name), полечу з [Кракова](fromloc.city_name)"
      trip: {origin: KRK, destination: VIE}

- name: a confirmed field is not cleared
  start: offer
  steps:
    - say: "[дата](~depart_date.date) вірна, але в [Рим](toloc.city_name)"
      trip: {destination: ROM, date: "2027-04-14"}

- name: a choice before any list constrains the search
  steps:
    - say: "[брітішем](@airline_name), [найдешевший](@offer)"
      acts: choose
      trip: {airline: BA, sort: price}

- name: one leg is no multi-city request
  steps:
    - say: "у [Рим](toloc.city_name), з [Кракова](fromloc.city_name), [14](depart_date.day_number) [квітня](depart_date.month_name)"
      acts: multi_city
      trip: {origin: KRK, destination: ROM, date: "2027-04-14"}

- name: a ticket for an adult child is one ticket
  steps:
    - say: "потрібен квиток для [племінника](party.children), [22 роки](party.age)"
      trip: {passengers: 1}

- name: companions add up over messages, and a pet is no passenger
  start: offer
  steps:
    - say: "з [братом](party.companions) та [котом](party.companions)"
      trip: {passengers: 2}
    - say: "і ще з [тіткою](party.companions)"
      trip: {passengers: 3}
    - say: "ні, [чотири пари](party.adults)"
      trip: {passengers: 8}
    - say: "я та [три](party.companions) мої [подруги](party.companions)"
      trip: {passengers: 4}

- name: «без» negates a bag, and low-cost airlines are ruled out together
  start: offer
  steps:
    - say: "без [багажу](@baggage) і не [ранковий](@!depart_time.period_of_day)"
      acts: choose
      contains: ["18:25"]
    - say: "ні, аби не [лоукост](@!airline_name)"
      acts: choose
      contains: ["11:35"]

- name: a hyphenated name is one name, and an untagged surname is kept
  start: name
  steps:
    - say: "запишіть [Іван](given_name)[-](surname)[Павло](given_name) Гриб будь ласка"
      asks: phone
      trip: {passengers: 1}
    - say: "[0501234567](phone)"
      contains: ["IVAN-PAVLO HRYB"]

- name: a city among names is a name
  start: name
  steps:
    - say: "[Гнатюк](surname) [Софія](toloc.city_name)"
      same_trip: true
      asks: phone

- name: a day takes the month that is only mentioned
  start: offer
  steps:
    - say: "ювілей [20](*depart_date.day_number) [травня](*depart_date.month_name), отже лечу [18](depart_date.day_number)"
      trip: {date: "2027-05-18"}

- name: an undo of the origin ends a comparison
  start: offer
  steps:
    - say: "а з [Варшави](fromloc.city_name) дешевше?"
      acts: compare
    - say: "верни [виліт](~fromloc.city_name)"
      acts: undo
      excludes: ["Варшав", "немає"]

- name: a request to repeat the list leaves the form
  start: hold
  steps:
    - say: "покажи ще раз список"
      acts: repeat
      asks: offer

- name: a restart is not a return to the first trip
  start: offer
  steps:
    - say: "ай, починаймо спочатку"
      acts: restore_first/start_over
      trip: {origin: null, passengers: null}

- name: a side question starts no trip
  steps:
    - say: "де у [Відні](city_name) міняють гроші"
      acts: question
      trip: {destination: null}

- name: an untagged city answers a place prompt
  steps:
    - say: "до [Рима](toloc.city_name)"
    - say: "ну хай братислава"
      trip: {origin: BTS}

- name: a counted group with no word for the speaker is the whole party
  steps:
    - say: "летять [троє інженерів](party.companions), [дешовий](cost_relative), жодних [пересадок](flight_stop)"
      trip: {passengers: 3, sort: price, nonstop: true}

- name: a word of taking selects by a filter, and a dotted time is a time
  start: offer
  steps:
    - say: "давайте такий, щоб [після](depart_time.time_relative) [16](depart_time.time)"
      asks: name
      contains: ["18:25"]
    - say: "ні, на [11.35](@depart_date.date)"
      acts: choose
      contains: ["11:35"]

- name: «назад» right after the first date asks for a return
  steps:
    - say: "[Краків](fromloc.city_name) [Лондон](toloc.city_name) [14](depart_date.day_number) [квітня](depart_date.month_name)"
    - say: "назад"
      acts: undo
    - say: "[21](depart_date.day_number) [квітня](depart_date.month_name)"
      trip: {date: "2027-04-14", return_date: "2027-04-21"}

- name: the only date of a first request is the departure
  steps:
    - say: "вертаюсь [14](return_date.day_number) [квітня](return_date.month_name), [Лондон](fromloc.city_name) [Краків](toloc.city_name)"
      trip: {date: "2027-04-14", return_date: null}

- name: a country after a side question continues that question
  start: offer
  steps:
    - say: "чи потрібна віза"
      acts: question
    - say: "а в [Норвегію](toloc.state_name)?"
      same_trip: true

- name: a choice from the previous search goes back to it
  start: offer
  steps:
    - say: "а [17](depart_date.day_number)?"
    - say: "хай буде [візз](@airline_name) на попередню дату"
      acts: choose
      asks: name
      trip: {date: "2027-04-14"}

- name: relatives are listed one to a message
  steps:
    - say: "до [Рима](toloc.city_name)"
    - say: "жінка"
    - say: "брат"
      trip: {passengers: 3}

- name: a price ceiling selects the one offer within it
  start: offer
  steps:
    - say: "маю максимум [45 євро](@fare_amount), такий і беру"
      acts: choose
      contains: ["06:10"]
      asks: name

- name: an ordinal after a question is an offer
  start: offer
  steps:
    - say: "який літак у [першого](@offer)"
      acts: ask_aircraft
    - say: "а у [другого](depart_date.day_number)"
      same_trip: true
      contains: ["A321"]

- name: both dates shift together
  start: offer
  steps:
    - say: "назад [20](return_date.day_number)"
    - say: "обидві дати на [два дні пізніше](depart_date.shift)"
      trip: {date: "2027-04-16", return_date: "2027-04-22"}

- name: a group of digits in the phone is replaced
  start: hold
  steps:
    - say: "там не [050](!phone), а [066](phone)"
      acts: edit_passenger
      contains: ["380661234567"]

- name: a mentioned day answers the offer of another day
  steps:
    - say: "[Жешув](fromloc.city_name) [Дублін](toloc.city_name) [15](depart_date.day_number) [квітня](depart_date.month_name) [один](party.total)"
      asks: relaxation
    - say: "можу й до [суботи](*depart_date.day_name) потерпіти"
      acts: remark
      trip: {date: "2027-04-17"}

- name: a word of reversal confirms a low-confidence swap
  start: offer
  steps:
    - say: "мені якраз у зворотний бік"
      acts: swap/value
      trip: {origin: LON}

- name: a name and a phone that are taken for remarks still fill the form
  start: name
  steps:
    - say: "Ярина Гнатюк"
      acts: remark
      asks: phone
    - say: "+48 600 000 000"
      acts: remark
      asks: hold

- name: a statement with no word of request starts no trip
  steps:
    - say: "на ярмарку продали [трьох](party.total) рудих телят"
      trip: {passengers: null}

- name: a collective numeral is the party whatever was asked
  steps:
    - say: "[Краків](fromloc.city_name) [Лондон](toloc.city_name)"
      asks: date
    - say: "[четверо](number)"
      asks: date
      trip: {passengers: 4, date: null}

- name: a son who flies alone is the whole party
  steps:
    - say: "проводжаю [сина](party.children), полетить [один](party.total)"
      trip: {passengers: 1}

- name: a lone relative travels with the speaker
  steps:
    - say: "нам до [Лондона](toloc.city_name)"
      asks: origin
    - say: "[сестра](party.adults)"
      trip: {passengers: 2}

- name: a recollection of a past trip changes nothing
  start: name
  steps:
    - say: "колись я з [Одеси](fromloc.city_name) до [Баку](toloc.city_name) літала, то трусило"
      acts: inform
      same_trip: true
      asks: name

- name: a request after a recollection counts
  start: offer
  steps:
    - say: "колись я літав з [Варшави](fromloc.city_name), давай і тепер звідти"
      trip: {origin: WAW}

- name: a past tense in a digression requests nothing
  start: name
  steps:
    - say: "до речі, на [20](depart_date.day_number) [квітня](depart_date.month_name) онуки нам свято зробили"
      same_trip: true

- name: the place where another person lives is the destination
  steps:
    - say: "хочу провідати брата"
      acts: inform
      asks: origin
    - say: "він живе у [Відні](city_name)"
      trip: {destination: VIE, origin: null}

- name: a value that is called correct stays
  start: offer
  steps:
    - say: "[Лондон](!toloc.city_name) вірно, але з [Варшави](fromloc.city_name)"
      trip: {origin: WAW, destination: LON}

- name: a choice may reuse the last passengers
  start: booked
  steps:
    - say: "[Варшава](fromloc.city_name) [Париж](toloc.city_name) [3](depart_date.day_number) [травня](depart_date.month_name) [один](party.total)"
      acts: inform
      asks: offer
    - say: "[перший](@offer), дані ті самі"
      acts: choose
      asks: hold
      contains: [OSTAP HNATIUK]
  holds:
    - {flight: W6 2003, date: "2027-04-14", names: [OSTAP HNATIUK], phone: "+380501234567"}

- name: a resort that is tagged as a period is a place
  steps:
    - say: "із [Золотих Пісків](depart_date.period) на [Сонячний Берег](depart_date.period)"
      trip: {origin: VAR, destination: BOJ}
