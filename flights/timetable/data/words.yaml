# The vocabulary of timetable sheets. Case and punctuation are ignored.

# Headings by field, in any word order. Messages and the template use the first heading of each field.
columns:
  flight: [Рейс, Номер рейсу, № рейсу, Рейсу, Номер рейса, № рейса, Код рейсу, Flight, Flight number, Flight no]
  origin: [Звідки, Аеропорт вильоту, Місто вильоту, Виліт з, Виліт аеропорт, Виліт місто, Аеропорт відправлення, Откуда, From, Origin, Departure airport]
  destination: [Куди, Аеропорт прильоту, Місто прильоту, Приліт аеропорт, Приліт місто, Аеропорт призначення, Аеропорт прибуття, Куда, To, Destination, Arrival airport]
  route: [Маршрут, Напрямок, Напрям, Направление, Route]
  departs: [Виліт, Час вильоту, Відправлення, Вылет, Время вылета, Departure, Departs, Depart, Departure time, Dep, STD]
  arrives: [Приліт, Час прильоту, Прибуття, Прилет, Время прилета, Arrival, Arrives, Arrive, Arrival time, Arr, STA]
  weekdays: [Дні, Дні тижня, День тижня, Дні виконання, Дні вильоту, Дні вильотів, Дні польотів, День вильоту, Дни, Дни недели, Дни вылета, Days, Weekdays, Weekday, Days of week]
  first: [Початок, Дата початку, Початок періоду, Діє з, Період з, Дата з, З, Начало, Start, Start date, From date, Valid from, Period from, First day]
  last: [Кінець, Дата закінчення, Дата кінця, Кінець періоду, Діє до, Період по, Період до, Дата по, По, Конец, End, End date, To date, Valid to, Valid until, Period to, Until, Last day]
  period: [Період, Період виконання, Період польотів, Період дії, Период, Period, Validity]
  day: [Дата, Дати, Дата вильоту, Дати вильоту, Дати вильотів, Дати польотів, Дата виліт, Дата рейсу, Дата вылета, Date, Dates, Departure date, Flight date]
  arrival_day: [Дата прильоту, Дата приліт, Дата прибуття, Дата прилета, Arrival date]
  excluded_days: [Крім, Окрім, Крім дат, Винятки, Кроме, Except, Exceptions]
  price: [Ціна, Ціни, Вартість, Тариф, Дорослий, Дорослі, Брутто, Цена, Стоимость, Взрослый, Price, Fare, Adult, ADT, ADL, Gross]
  currency: [Валюта, Currency]
  seats: [Місць, Місця, Кількість місць, К-сть місць, Блок, Квота, Мест, Места, Seats, Capacity, Allotment]
  sold_seats: [Продано, Продані, Проданих, Зайнято, Sold]
  free_seats: [Вільно, Вільних, Вільні, Залишок, Залишилось, Доступно, Свободно, Остаток, Available, Seats left, Remaining]
  baggage: [Багаж, Норма багажу, Baggage, Bags, Luggage]
  aircraft: [Літак, Тип літака, Тип ПС, Самолет, Aircraft, Aircraft type, Plane]
  cabin: [Клас, Клас обслуговування, Класс, Class, Cabin]
  child_price: [Ціна для дитини, Дитина, Дитини, Дитину, Діти, Дітей, Дитяча, Дитячий, Ребенок, Детский, Child, Children, CHD]
  infant_price: [Ціна для немовляти, Немовля, Немовляти, Немовлят, Немовлята, Інфант, Інфанта, Інфанти, Инфант, Младенец, Infant, Infants, INF]
  status: [Статус, Стан, Status]
  note: [Примітка, Примітки, Коментар, Коментарі, Нотатки, Примечание, Комментарий, Note, Notes, Comment, Comments, Remark, Remarks]

# Words that may accompany a heading of these fields without changing its meaning.
neutral_words:
  - fields: [price, child_price, infant_price]
    words: >-
      ціна ціни вартість тариф цена стоимость price fare для за на в у з зі із per for in incl including with
      продажу продажна продажи брутто роздрібна кінцева клієнта туриста sale selling retail gross
      квиток квитка місце особу пасажира 1 person pax seat ticket один одну бік сторону ow one way
      податками зборами таксами пдв taxes tax vat
  - fields: [price]
    words: дорослого дорослий дорослих доросла взрослого adult
  - fields: [departs, arrives]
    words: час часом за время time год хв гг hh mm 24h
  - fields: [first, last, period, day, arrival_day]
    words: період дата дд мм рррр рр dd mm yyyy yy включно inclusive
  - fields: [seats, sold_seats, free_seats]
    words: місць місця мест seats кількість к сть шт всього усього total на у в рейс рейсі виліт блоці
  - fields: [origin, destination, route]
    words: маршрут route аеропорт місто код iata airport city code
  - fields: [flight]
    words: "№ # номер"
  - fields: [baggage]
    words: кг kg шт pcs включено included
  - fields: [status, note]
    words: рейсу продажу flight

# The remaining patterns are regular expressions, matched against lower-case text without apostrophes.
qualifiers:
  net: '\b(?:нетто|нет|nett?o?|собівартість|себестоимость|закуп\w+)\b'
  local_time: '\b(?:місцев\w+|местн\w+|local|lt)\b'
  kyiv_time: '\b(?:по )?(?:києв\w+|київ\w*|киев\w*|kyiv|kiev)\b'
  utc: '\b(?:utc|gmt) ?(?:([+-]) ?0?(1[0-2]|\d)(?::00)?\b)?'
  age_unit: '(?: ?(?:років|роки|року|р|лет|года|years?|y)\b)?'
# The age bands that the bot prices by.
ages:
  price: '(?:\b(?:від|от|from) 12\b|\b12 ?\+)'
  child_price: '\b(?:(?:від |от )?2 ?(?:-|до) ?(?:12|11(?:[.,]99?)?)|(?:до|under) 12)\b'
  infant_price: '\b(?:(?:від |от )?0 ?(?:-|до) ?(?:2|1[.,]99?)|(?:до|under) 2)\b'

# Columns whose numbers and dates do not affect a sale. A pattern matches the whole heading.
informational_columns:
  - '(?:№|#|n|no|nr|id|index|row|номер)(?: ?[зп]/?п)?\.?|[зп]/п|unnamed: 0'
  - '(?:менеджер|відповідальн|контакт|телефон|e-?mail|manager|contact|phone).*'
  - 'авіакомпанія|а/к|перевізник|(?:тур)?оператор|постачальник|країна|курорт|сезон|тип рейсу|airline|carrier|operator|country|season'
  - '(?:термінал|харчування|ручна поклажа|тривалість|terminal|meal|hand (?:luggage|baggage)).*|(?:час )?[ву] (?:дорозі|польоті)|час польоту|(?:flight )?duration|flight time'
  - 'оновлено|змінено|дата (?:оновлення|створення)|(?:last )?(?:updated|modified|created)(?:.at)?|договір|№ договору'
# The agency's own accounting, whatever the cells hold.
accounting_columns: ['(?:комісія|маржа|прибуток|виручка|комиссия|commission|margin|profit|revenue)\b.*']

# Each pattern matches a whole cell.
statuses:
  cancelled: ['(?:рейс |flight )?(?:скасован\w*|відмінен\w*|відміна|анульован\w*|отмен[еа]\w*|cancell?ed|cnl|cxl|cnx)']
  closed:
    - 'стоп(?:[ -]?(?:продаж\w*|сейл))?|stop(?:[ -]?sales?)?|sold[ -]?out|(?:все |усе |роз)?продано|немає? місць|місць немає?|нет мест|мест нет'
    - 'продаж (?:закрито|зупинено)|(?:за|під|по) запит\w*|по запросу|on request|rq'
  open: ['ok|ок|так|активн\w+|діє|підтверджен\w+|[ву] продажу|[ву] продажі|відкрит\w+|виконується|за розкладом|є місця|акція|active|open|confirmed|on sale|scheduled|yes']
exclusion_prefix: '(?:о?крім|за винятком|кроме|except|excl\.?|не (?:літає|виконується))[: ]+'
total_prefix: '(?:разом|всього|усього|підсумок|сума|итого|всего|(?:sub|grand )?total|sum)\b'

# Text that may change a price, a date or the seats. A pattern matches from the start of a word.
risks:
  # Removed before the patterns below are searched.
  exempt:
    - '(?:оновлен|станом на|створен|сформован|роздрукован|експорт|версія|обновлен|updated|generated|exported|printed|created|as of|version)[^\d;]{0,25}\d[\d.:/ t-]*'
    - '(?:\+|\b0)\d[\d ()-]{8,16}\d|\S{1,64}@\S+|https?://\S+'
    - '(?:\d ?[xх×] ?)?\d+(?: ?\+ ?\d+)? ?(?:кг|kg)\b|(?:термінал|terminal|boeing|боїнг|airbus) ?\w?\d[\d-]*'
    - 'сезон[ :(]+(?:з )?\d[\d.]+ ?(?:-|по|до) ?\d[\d.]+'
    - '(?:за )?місцев\w+(?: час\w*)?|час місцевий|local times?|(?:з|із|зі) (?:податками|зборами|таксами|пдв)'
  anywhere:
    - 'скас|відмін|анул|отмен|cancel|перен[ео]с|перенес|зсув|зсун|затрим|призупин|зупин|закрит|знят|знім|postpon|resched|delay|suspend|closed'
    - 'не ?(?:літ|лет|викон|прода|буде|діє|дійсн|підтверд|актуальн|включ|врах|вход)|not (?:operat|for sale|confirmed|includ|valid)|no flight'
    - 'о?крім\b|винят|кроме|except|exclu'
    - 'знижк|скидк|доплат|доплач|націнк|надбав|наценк|збір|збор|сбор|такс[аиоу]?\b|подат|палив|пдв|коміс|дорожч|дешевш|подорожч|безкоштовн|безплатн|discount|surcharge|markup|fees?\b|tax|fuel|vat\b|commission'
    - 'нетто|net(?:to|t)?\b|собіварт|закуп|тис\b|тисяч|за двох|на двох|у\.о\b'
    - 'туди\W+(?:(?:і|й|та) )?(?:назад|зворот)|туда\W+(?:и )?обратно|(?:обидва|два|обидві|дві|обе) (?:боки|сторон|кінці)|round.?trip|return (?:fare|price)|rt\b'
    - 'київськ\w+ час|час\w* (?:\w+ )?київськ|за києвом|по києву|по киеву|киевск|час\w* (?:\w+ )?за \w+ом\b|kyiv time|utc|gmt|[ce]es?t\b'
    - 'продан|розпрод|стоп\b|stop\b|sold|немає? місць|місць нема|(?:за|під) запит|on request|під питанням|уточню|орієнтовн|попередн|tb[acd]\b'
    - 'архів|чернетк|стар(?:ий|а|е|і)\b|застаріл|draft|archive|old\b'
    - '(?:червон|жовт|зелен|сір|помаранчев)(?:ий|им|і|а|е)\b|кольор|закресл|highlight'
    - '\d+ ?(?:%|відсот|місц|мест|seats?)|замість'
  below_header:
    - '\d{1,2}[./:]\d\d|\d{4}-\d\d|\d{1,2} (?:січ|лют|бер|кві|тра|чер|лип|сер|вер|жов|лис|гру|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)'
    - '(?:лише|тільки|только|only)\b|змін|раніше|пізніше|(?:плюс|мінус)\b|(?<![^ ])[+-] ?\d'
    - '(?:цін|тариф|вартіст|дит[иія]|діт[иея]|немовл|інфант|блок|місц|price|fare|child|infant|seat)\w*\D{0,40}\b(?!20\d\d\b)\d'
  on_flight:
    - '\w*\d|(?:не|ні|нема|немає|без|нет|no|not|false|так|yes|true|x|х)\b'
    - 'цін|варт|тариф|цен[аыу]|оплат|платн|price|fare|cost|дит[иія]|діт[иея]|немовл|інфант|child|infant'
    - 'місц|мест|блок|квот|брон|резерв|зайнят|заповн|повн|залиш|вільн|груп|віддал|віддан|продаж|seat|full|block|reserv|book|avail'
    - 'дат[аиуі]|час\b|годин|тижн|тижд|щодня|вихідн|будн|свят|парн|непарн|завтра|date|time|week|chang|moved|earlier|later'
    - 'січ[ен]|лют|берез|квіт[ен]|трав[ен]|черв[ен]|лип[ен]|серп|верес|жовт|листоп|груд'
    - 'понеділ|вівтор|серед[аиуі]|четвер|пятниц|субот|неділ|(?:пн|вт|ср|чт|пт|сб|нд|mon|tue|wed|thu|fri|sat|sun)\b|\w+days?\b'
    - 'можлив|очіку|перевір|пересад|через|посадк|стиков|pending|maybe|via\b'

weekdays:
  - [пн, пон, понеділок, понеділка, понедельник, mo, mon, monday]
  - [вт, вів, вівторок, вівторка, вторник, tu, tue, tues, tuesday]
  - [ср, сер, середа, середи, среда, we, wed, wednesday]
  - [чт, чет, четвер, четверга, четверг, th, thu, thur, thurs, thursday]
  - [пт, пятниця, пятниці, пятница, fr, fri, friday]
  - [сб, суб, субота, суботи, суббота, sa, sat, saturday]
  - [нд, нед, вс, неділя, неділі, воскресенье, su, sun, sunday]
day_sets: {щодня: 1-7, щоденно: 1-7, ежедневно: 1-7, daily: 1-7, будні: 1-5, weekdays: 1-5, вихідні: 6-7, weekends: 6-7}
conjunctions: [і, й, та, и, and]
# By their first three letters.
months:
  - [січ, янв, jan]
  - [лют, фев, feb]
  - [бер, мар, mar]
  - [кві, апр, apr]
  - [тра, мая, май, may]
  - [чер, июн, jun]
  - [лип, июл, jul]
  - [сер, авг, aug]
  - [вер, сен, sep]
  - [жов, окт, oct]
  - [лис, ноя, nov]
  - [гру, дек, dec]
# In addition to their codes.
currencies:
  UAH: [грн, гривня, гривень, гривні, гривнях, ₴]
  EUR: [євро, евро, euro, euros, €]
  USD: [дол, долар, долари, доларів, доларах, $]
  PLN: [зл, злотий, злотих, zł]
  GBP: [фунт, фунтів, фунтах, £]
free_fares: [безкоштовно, безплатно, бесплатно, free]
bags: {так: 1, є: 1, включено: 1, "yes": 1, ні: 0, немає: 0, без багажу: 0, "no": 0}
blanks: ["-", "–", "—", n/a]
