# Everyday acceptance cases: Ukrainians in Poland, Germany, Czechia and at home. Written blind.
# The clock is Wednesday 10 March 2027, noon, Kyiv.
clean:
- {say: ["Клуж-Напока Лондон 5 травня"], trip: {origin: "CLJ", destination: "LON", date: "2027-05-05"}}
- {say: ["сату-маре лондон 6 травня"], trip: {origin: "SUJ", destination: "LON", date: "2027-05-06"}}
- {say: ["Добрий день! Потрібен квиток з Варшави до Лісабона на 14 квітня."], trip: {origin: "WAW", destination: "LIS", date: "2027-04-14"}}
- {say: ["Прага Барселона 22 березня"], trip: {origin: "PRG", destination: "BCN", date: "2027-03-22"}}
- {say: ["Підкажіть, будь ласка, рейси з Мюнхена до Кишинева на 3 травня для двох дорослих"], trip: {origin: "MUC", destination: "RMO", date: "2027-05-03", passengers: 2}}
- {say: ["до Неаполя з Вроцлава, 8 червня, нас троє"], trip: {origin: "WRO", destination: "NAP", date: "2027-06-08", passengers: 3}}
- {say: ["26 березня хочу полетіти з Берліна в Краків"], trip: {origin: "BER", destination: "KRK", date: "2027-03-26"}}
- {say: ["Шукаю переліт із Франкфурта до Торонто на 17 липня, один пасажир"], trip: {origin: "FRA", destination: ["YTO", "YYZ"], date: "2027-07-17", passengers: 1}}
- {say: ["Гданськ — Осло, 5 квітня, 4 квитки"], trip: {origin: "GDN", destination: "OSL", date: "2027-04-05", passengers: 4}}
- {say: ["Ми з чоловіком летимо з Дюссельдорфа до Анталії 12 вересня"], trip: {origin: "DUS", destination: "AYT", date: "2027-09-12", passengers: 2}}
- {say: ["зі Львова до Відня на 20 квітня"], trip: {origin: "LWO", destination: "VIE", date: "2027-04-20"}}
- {say: ["Вітаю. Двоє дорослих і дитина, з Катовиць до Ларнаки, 28 червня. Дякую!"], trip: {origin: "KTW", destination: "LCA", date: "2027-06-28", passengers: 3}}
- {say: ["Мамі треба долетіти з Жешува до Дубліна 30 березня, допоможіть знайти квиток"], trip: {origin: "RZE", destination: "DUB", date: "2027-03-30", passengers: [null, 1]}}
- {say: ["Я живу в Гамбурзі, хочу до сестри в Лондон 9 травня"], trip: {origin: "HAM", destination: "LON", date: "2027-05-09", passengers: [null, 1]}}

dates:
- {say: ["на завтра з Праги до Амстердама"], trip: {origin: "PRG", destination: "AMS", date: "2027-03-11"}}
- {say: ["Треба післязавтра бути в Парижі, вилітаю з Кракова того ж дня"], trip: {origin: "KRK", destination: "PAR", date: "2027-03-12"}}
- {say: ["зі Штутгарта до Варшави наступної пʼятниці"], trip: {origin: "STR", destination: "WAW", date: "2027-03-19"}}
- {say: ["Що є на вихідних з Познані до Мілана?"], trip: {origin: "POZ", destination: "MIL", date: "2027-03-13", date_to: "2027-03-14"}}
- {say: ["Хотіли б у серпні з Берліна до Афін, точної дати ще не знаємо"], trip: {origin: "BER", destination: "ATH", date: "2027-08-01", date_to: "2027-08-31"}}
- {say: ["Кельн - Будапешт 07.04, назад 15.04"], trip: {origin: "CGN", destination: "BUD", date: "2027-04-07", return_date: "2027-04-15"}}
- {say: ["з Кишинева до Праги через два тижні"], trip: {origin: "RMO", destination: "PRG", date: "2027-03-24"}}
- {say: ["Будь ласка, з Варшави до Риги у понеділок, а назад 18 березня"], trip: {origin: "WAW", destination: "RIX", date: "2027-03-15", return_date: "2027-03-18"}}
- {say: ["Можу вилетіти будь-якого дня між 10 і 16 травня, з Нюрнберга до Малаги"], trip: {origin: "NUE", destination: "AGP", date: "2027-05-10", date_to: "2027-05-16"}}
- {say: ["двадцять третього квітня з Брно до Лондона"], trip: {origin: "BRQ", destination: "LON", date: "2027-04-23"}}
- {say: ["З Вроцлава на Тенеріфе 6 лютого на тиждень"], trip: {origin: "WRO", destination: "TCI", date: "2028-02-06", return_date: "2028-02-13"}}
- {say: ["Додому на свята: з Дортмунда до Жешува 22 грудня, повертаюся 4 січня"], trip: {origin: "DTM", destination: "RZE", date: "2027-12-22", return_date: "2028-01-04", passengers: [null, 1]}}

constraints:
- {say: ["з Варшави до Мадрида 16 квітня, тільки прямий рейс"], trip: {origin: "WAW", destination: "MAD", date: "2027-04-16", nonstop: true}}
- {say: ["Краків Болонья 11 травня до 400 злотих"], trip: {origin: "KRK", destination: "BLQ", date: "2027-05-11", max_price: 400, currency: "PLN"}}
- {say: ["Прошу підібрати бізнес-клас із Мюнхена до Нью-Йорка на 2 червня, Люфтганзою"], trip: {origin: "MUC", destination: "NYC", date: "2027-06-02", cabin: "business", airline: "LH"}}
- {say: ["Я до пʼятої на роботі, тому виліт після 19:00. З Праги до Брюсселя 25 березня"], trip: {origin: "PRG", destination: "BRU", date: "2027-03-25", depart_after: "19:00", passengers: [null, 1]}}
- {say: ["найдешевший з Берліна до Бухареста 13 квітня"], trip: {origin: "BER", destination: "BUH", date: "2027-04-13", sort: "price"}}
- {say: ["З Кишинева до Дубая через Стамбул, 21 жовтня, двоє"], trip: {origin: "RMO", destination: "DXB", via: "IST", date: "2027-10-21", passengers: 2}}
- {say: ["Є щось візейром з Катовиць у Кутаїсі на 18 травня?"], trip: {origin: "KTW", destination: "KUT", date: "2027-05-18", airline: "W6"}}
- {say: ["Ганновер — Цюрих 31 березня, виліт до 9 ранку, економ"], trip: {origin: "HAJ", destination: "ZRH", date: "2027-03-31", depart_before: "09:00", cabin: "economy"}}
- {say: ["Двоє дорослих і немовля, з Гданська до Аліканте 4 липня, без пересадок і не дорожче 350 євро"], trip: {origin: "GDN", destination: "ALC", date: "2027-07-04", passengers: 3, nonstop: true, max_price: 350, currency: "EUR"}}
- {say: ["Потрібен найшвидший варіант з Варшави до Чикаго на 27 квітня, преміум-економ"], trip: {origin: "WAW", destination: "CHI", date: "2027-04-27", cabin: "premium_economy", sort: "duration"}}
- {say: ["з Одеси до Тбілісі 15 червня, бюджет 12000 грн"], trip: {origin: "ODS", destination: "TBS", date: "2027-06-15", max_price: 12000, currency: "UAH"}}
- {say: ["з Модліна в Станстед райнейром 6 квітня, покажіть спочатку найраніші"], trip: {origin: "WMI", destination: "STN", date: "2027-04-06", airline: "FR", sort: "departure"}}

prompted:
- {say: ["Доброго дня, допоможіть, будь ласка, знайти авіаквиток"], answers: {origin: "З Познані", destination: "До Дубліна, будь ласка", date: "На 12 квітня", passengers: "один дорослий"}, trip: {origin: "POZ", destination: "DUB", date: "2027-04-12", passengers: [null, 1]}}
- {say: ["квиток"], answers: {origin: "прага", destination: "рим", date: "29.03", passengers: "1"}, trip: {origin: "PRG", destination: "ROM", date: "2027-03-29", passengers: [null, 1]}}
- {say: ["Хочу в Порту"], answers: {origin: "я в Кельні", date: "у суботу", passengers: "тільки я"}, trip: {origin: "CGN", destination: "OPO", date: "2027-03-13", passengers: [null, 1]}}
- {say: ["які є рейси з Вроцлава?"], answers: {destination: "Ейндговен", date: "післязавтра", passengers: "сам"}, trip: {origin: "WRO", destination: "EIN", date: "2027-03-12", passengers: [null, 1]}}
- {say: ["Потрібно летіти 19 квітня"], answers: {origin: "із Лейпцига", destination: "у Відень", passengers: "одна людина"}, trip: {origin: "LEJ", destination: "VIE", date: "2027-04-19", passengers: [null, 1]}}
- {say: ["з Берліна до Гельсінкі"], answers: {date: "давайте 2 квітня", passengers: "один"}, trip: {origin: "BER", destination: "HEL", date: "2027-04-02", passengers: [null, 1]}}
- {say: ["Треба три квитки до Валенсії"], answers: {origin: "мабуть, з Кракова", date: "десь у липні", passengers: "троє"}, trip: {origin: "KRK", destination: "VLC", date: "2027-07-01", date_to: "2027-07-31", passengers: 3}}
- {say: ["Привіт", "хочу провідати сина"], answers: {origin: "з Києва", destination: "він у Мюнхені", date: "пʼятого травня", passengers: "лечу сама"}, trip: {origin: "IEV", destination: "MUC", date: "2027-05-05", passengers: [null, 1]}}
- {say: ["потрібен прямий рейс до Копенгагена"], answers: {origin: "Гданськ", date: "у вівторок", passengers: "одна"}, trip: {origin: "GDN", destination: "CPH", date: "2027-03-16", nonstop: true, passengers: [null, 1]}}
- {say: ["Терміново треба вилетіти сьогодні"], answers: {origin: "Франкфурт", destination: "на Варшаву", date: "сьогодні", passengers: "я один"}, trip: {origin: "FRA", destination: "WAW", date: "2027-03-10", passengers: [null, 1]}}
- {say: ["Плануємо з дружиною відпустку, підберіть переліт на двох"], answers: {origin: "Вилітатимемо з Острави", destination: "Хотілося б у Спліт", date: "14 серпня, назад 24 серпня", passengers: "двоє"}, trip: {origin: "OSR", destination: "SPU", date: "2027-08-14", return_date: "2027-08-24", passengers: 2}}
- {say: ["до Тель-Авіва 7 червня"], answers: {origin: "з Кишинева, туди доїду автобусом", passengers: "1 пасажир"}, trip: {origin: "RMO", destination: "TLV", date: "2027-06-07", passengers: [null, 1]}}

typos:
- {say: ["з Варшвви до Барселони 9 квітня"], trip: {origin: "WAW", destination: "BCN", date: "2027-04-09"}}
- {say: ["потрібен квиок з Праги до Лісабонна на 21 травня"], trip: {origin: "PRG", destination: "LIS", date: "2027-05-21", passengers: [null, 1]}}
- {say: ["з берліна в рим 17 кввтня"], trip: {origin: "BER", destination: "ROM", date: "2027-04-17"}}
- {say: ["Дюсельдорф Кишенів 24 березня"], trip: {origin: "DUS", destination: "RMO", date: "2027-03-24"}}
- {say: ["завтар з кракоав до відня"], trip: {origin: "KRK", destination: "VIE", date: "2027-03-11"}}
- {say: ["Добрий ден, з Мюнхина до Афін 10 червня, двоє дорослиз"], trip: {origin: "MUC", destination: "ATH", date: "2027-06-10", passengers: 2}}
- {say: ["з Гданська доСтокгольма 3квітня"], trip: {origin: "GDN", destination: "STO", date: "2027-04-03"}}
- {say: ["з Вроцлава до Парижа в пятницю без пересадк"], trip: {origin: "WRO", destination: "PAR", date: "2027-03-12", nonstop: true}}
- {say: ["з Будапешта до Амстредама 28 березеня"], trip: {origin: "BUD", destination: "AMS", date: "2027-03-28"}}
- {say: ["зi Львова до Мiлана 12 травня, найдешевий"], trip: {origin: "LWO", destination: "MIL", date: "2027-05-12", sort: "price"}}
- {say: ["хочу полетіит з Гамбруга в Стамбул 1 липня"], trip: {origin: "HAM", destination: "IST", date: "2027-07-01"}}
- {say: ["З ШТУДГАРТА ДО МАДРІДА 26 КВІТНЯ 3 ПАСАЖИРА"], trip: {origin: "STR", destination: "MAD", date: "2027-04-26", passengers: 3}}

surzhyk:
- {say: ["нада білєт з Варшави в Лондон на 18 апрєля"], trip: {origin: "WAW", destination: "LON", date: "2027-04-18", passengers: [null, 1]}}
- {say: ["Здравствуйте, подскажите, пожалуйста, рейсы из Праги в Кишинёв на 27 марта"], trip: {origin: "PRG", destination: "RMO", date: "2027-03-27"}}
- {say: ["скіки стоїть самольот з Берліна до Риги в воскресеньє"], trip: {origin: "BER", destination: "RIX", date: "2027-03-14"}}
- {say: ["из Мюнхена в Батуми 20 июля, двое взрослых и ребенок"], trip: {origin: "MUC", destination: "BUS", date: "2027-07-20", passengers: 3}}
- {say: ["шо є саме дешеве з Кракова на Мальту на 6 мая"], trip: {origin: "KRK", destination: "MLA", date: "2027-05-06", sort: "price"}}
- {say: ["Харьков Вена послезавтра"], trip: {origin: "HRK", destination: "VIE", date: "2027-03-12"}}
- {say: ["ми вдвох з жінкою хочем з Катовіц в Барселону 11 іюня, обратно 19 іюня"], trip: {origin: "KTW", destination: "BCN", date: "2027-06-11", return_date: "2027-06-19", passengers: 2}}
- {say: ["Нужен прямой из Кёльна в Варшаву в понедельник, до 120 евро"], trip: {origin: "CGN", destination: "WAW", date: "2027-03-15", nonstop: true, max_price: 120, currency: "EUR"}}
- {say: ["Здрастє, поможіть пожалуста, мені з Жешува в Манчестер двадцятого марта"], trip: {origin: "RZE", destination: "MAN", date: "2027-03-20", passengers: [null, 1]}}
- {say: ["хотим в сентябре слетать из Дрездена в Анталью"], trip: {origin: "DRS", destination: "AYT", date: "2027-09-01", date_to: "2027-09-30"}}
- {say: ["з Праги в Венецию 8 апреля, чотири чоловіка"], trip: {origin: "PRG", destination: "VCE", date: "2027-04-08", passengers: 4}}
- {say: ["лечу с Познани во Франкфурт", "на завтра, тока після 16 часов"], trip: {origin: "POZ", destination: "FRA", date: "2027-03-11", depart_after: "16:00", passengers: [null, 1]}}

translit:
- {say: ["z Varshavy do Ryma 15 kvitnia"], trip: {origin: "WAW", destination: "ROM", date: "2027-04-15"}}
- {say: ["Dobryi den, potriben kvytok z Prahy do Paryzha na 23 bereznia"], trip: {origin: "PRG", destination: "PAR", date: "2027-03-23", passengers: [null, 1]}}
- {say: ["berlin krakiv zavtra"], trip: {origin: "BER", destination: "KRK", date: "2027-03-11"}}
- {say: ["z Miunkhena do Lisabona 7 travnia, dvoie doroslykh"], trip: {origin: "MUC", destination: "LIS", date: "2027-05-07", passengers: 2}}
- {say: ["hochu z Gdanska v London u subotu"], trip: {origin: "GDN", destination: "LON", date: "2027-03-13"}}
- {say: ["z Wroclawa do Barcelony 16 czerwnia bez peresadok"], trip: {origin: "WRO", destination: "BCN", date: "2027-06-16", nonstop: true}}
- {say: ["zi Lvova do Stambula 2 lypnya, nazad 12 lypnya"], trip: {origin: "LWO", destination: "IST", date: "2027-07-02", return_date: "2027-07-12"}}
- {say: ["najdeshevshyj kvytok z Kyshyneva do Dortmunda na 29 kvitnja"], trip: {origin: "RMO", destination: "DTM", date: "2027-04-29", sort: "price", passengers: [null, 1]}}
- {say: ["bud laska, do Vidnia z Hamburga 01.04, do 150 evro"], trip: {origin: "HAM", destination: "VIE", date: "2027-04-01", max_price: 150, currency: "EUR"}}
- {say: ["pryvit", "treba z Frankfurta do Vilniusa", "pisliazavtra"], trip: {origin: "FRA", destination: "VNO", date: "2027-03-12"}}
- {say: ["nas troye, letymo z Katovyts do Afin u zhovtni"], trip: {origin: "KTW", destination: "ATH", date: "2027-10-01", date_to: "2027-10-31", passengers: 3}}
- {say: ["Kyiv - Madryd 25 serpnia biznes klas"], trip: {origin: "IEV", destination: "MAD", date: "2027-08-25", cabin: "business"}}

layout:
- {say: ["p Ghfub lj Vskfyf 18 rdsnyz"], trip: {origin: "PRG", destination: "MIL", date: "2027-04-18"}}
- {say: ["dfhifdf gfhb; pfdnhf"], trip: {origin: "WAW", destination: "PAR", date: "2027-03-11"}}
- {say: ["Lj,hbq ltym? gjnhs,ty htqc p <thksyf lj Ytfgjkz yf 4 nhfdyz"], trip: {origin: "BER", destination: "NAP", date: "2027-05-04"}}
- {say: ["p Rhfrjdf d Jckj 27 ,thtpyz? ldj' ljhjckb["], trip: {origin: "KRK", destination: "OSL", date: "2027-03-27", passengers: 2}}
- {say: ["[jxe p V.y[tyf lj :tiedf e ytlsk."], trip: {origin: "MUC", destination: "RZE", date: "2027-03-14"}}
- {say: ["p Rb'df lj Kjyljyf 13 xthdyz"], trip: {origin: "IEV", destination: "LON", date: "2027-06-13"}}
- {say: ["lj <elfgtinf p Ufv,ehuf 22 rdsnyz ,tp gthtcfljr"], trip: {origin: "HAM", destination: "BUD", date: "2027-04-22", nonstop: true}}
- {say: ["з Познані до Барселони", "yf 9 kbgyz"], trip: {origin: "POZ", destination: "BCN", date: "2027-07-09"}}
- {say: ["p Rtkmyf lj Cjas]", "ой, розкладка. 30 квітня"], trip: {origin: "CGN", destination: "SOF", date: "2027-04-30"}}
- {say: ["p Dhjwkfdf lj Le,ksyf 5 cthgyz? yfpfl 20 cthgyz"], trip: {origin: "WRO", destination: "DUB", date: "2027-08-05", return_date: "2027-08-20"}}
- {say: ["yfqltitdibq p Rbibytdf lj Hbvf e nhfdys"], trip: {origin: "RMO", destination: "ROM", date: "2027-05-01", date_to: "2027-05-31", sort: "price"}}
- {say: ["Ulfycmr Vflhbl 3 dthtcyz lj 200 'dhj"], trip: {origin: "GDN", destination: "MAD", date: "2027-09-03", max_price: 200, currency: "EUR"}}

corrections:
- {say: ["з Відня до Осло 12 червня", "а якщо в липні?"], trip: {origin: "VIE", destination: "OSL", date: "2027-07-01", date_to: "2027-07-31"}}
- {say: ["з Варшави до Ніцци 14 травня", "ой, вибачте, 15 травня"], trip: {origin: "WAW", destination: "NCE", date: "2027-05-15"}}
- {say: ["з Праги до Рима 6 квітня", "краще до Мілана"], trip: {origin: "PRG", destination: "MIL", date: "2027-04-06"}}
- {say: ["Кельн Лісабон 19 червня", "виліт не з Кельна, а з Дюссельдорфа"], trip: {origin: "DUS", destination: "LIS", date: "2027-06-19"}}
- {say: ["з Кракова до Салонік 10 липня, двоє дорослих", "з нами ще мама летить, тож нас троє"], trip: {origin: "KRK", destination: "SKG", date: "2027-07-10", passengers: 3}}
- {say: ["з Берліна до Кишинева 25 березня", "переплутала, навпаки: з Кишинева до Берліна"], trip: {origin: "RMO", destination: "BER", date: "2027-03-25"}}
- {say: ["з Гданська в Берген 12 квітня", "а на день пізніше?"], trip: {origin: "GDN", destination: "BGO", date: "2027-04-13"}}
- {say: ["Мюнхен — Валенсія 8 травня, назад 15 травня", "Перенесіть, будь ласка, повернення на 22 травня"], trip: {origin: "MUC", destination: "VLC", date: "2027-05-08", return_date: "2027-05-22"}}
- {say: ["з Катовиць до Лондона 2 квітня до 250 злотих", "добре, нехай буде до 500 злотих"], trip: {origin: "KTW", destination: "LON", date: "2027-04-02", max_price: 500, currency: "PLN"}}
- {say: ["з Франкфурта до Бангкока 16 листопада бізнес-класом", "ого, дорого. давайте економ"], trip: {origin: "FRA", destination: "BKK", date: "2027-11-16", cabin: "economy"}}
- {say: ["зі Львова до Амстердама 21 квітня", "тоді доїду потягом, шукайте з Жешува"], trip: {origin: "RZE", destination: "AMS", date: "2027-04-21"}}
- {say: ["зі Штутгарта до Загреба 17 березня", "я помилився місяцем, не березня, а квітня"], trip: {origin: "STR", destination: "ZAG", date: "2027-04-17"}}
- {say: ["з Праги до Таллінна в пʼятницю", "ні, в суботу", "і не до Таллінна, а до Риги", "два квитки"], trip: {origin: "PRG", destination: "RIX", date: "2027-03-13", passengers: 2}}

negation:
- {say: ["з Вроцлава до Рима 20 травня, тільки не райнейр"], trip: {origin: "WRO", destination: "ROM", date: "2027-05-20"}}
- {say: ["Мені не в Берлін, а в Гамбург, з Варшави 7 квітня"], trip: {origin: "WAW", destination: "HAM", date: "2027-04-07", passengers: [null, 1]}}
- {say: ["з Праги до Мадрида 11 червня, пересадок не хочу"], trip: {origin: "PRG", destination: "MAD", date: "2027-06-11", nonstop: true}}
- {say: ["Мюнхен Тбілісі 24 квітня, не обовʼязково прямий"], trip: {origin: "MUC", destination: "TBS", date: "2027-04-24"}}
- {say: ["з Кишинева до Парижа 13 травня, аби не через Стамбул"], trip: {origin: "RMO", destination: "PAR", date: "2027-05-13"}}
- {say: ["з Кракова до Брюсселя, завтра не можу, давайте в неділю"], trip: {origin: "KRK", destination: "BRU", date: "2027-03-14"}}
- {say: ["Бізнес-клас не потрібен. З Франкфурта до Вашингтона на 9 вересня, будь ласка"], trip: {origin: "FRA", destination: ["WAS", "IAD"], date: "2027-09-09", cabin: [null, "economy"]}}
- {say: ["з Берліна до Вільнюса 3 квітня, назад 10 квітня", "зворотний квиток не треба"], trip: {origin: "BER", destination: "VNO", date: "2027-04-03"}}
- {say: ["до Стокгольма 26 травня, але не з Варшави, а з Гданська"], trip: {origin: "GDN", destination: "STO", date: "2027-05-26"}}
- {say: ["Лечу сама, без дітей, з Нюрнберга до Кракова 29 березня"], trip: {origin: "NUE", destination: "KRK", date: "2027-03-29", passengers: 1}}
- {say: ["з Варшави до Женеви 22 червня, візейр не пропонуйте, хочу ЛОТом"], trip: {origin: "WAW", destination: "GVA", date: "2027-06-22", airline: "LO"}}
- {say: ["з Праги до Единбурга 30 липня без пересадок", "вже не принципово, можна й з пересадкою"], trip: {origin: "PRG", destination: "EDI", date: "2027-07-30"}}

digressions:
- {say: ["з Варшави до Порту", "а скільки ручної поклажі можна взяти?", "23 квітня"], trip: {origin: "WAW", destination: "OPO", date: "2027-04-23"}}
- {say: ["Хочу полетіти до Барселони", "Перепрошую, я зараз пишу людині чи боту?", "з Праги, 17 травня"], trip: {origin: "PRG", destination: "BCN", date: "2027-05-17"}}
- {say: ["з Берліна до Жешува 1 квітня", "а кота в салон пустять?", "нас буде двоє дорослих"], trip: {origin: "BER", destination: "RZE", date: "2027-04-01", passengers: 2}}
- {say: ["треба рейс з Кракова", "хвилинку, дитина прокинулась", "все, я тут. до Відня на 28 квітня"], trip: {origin: "KRK", destination: "VIE", date: "2027-04-28"}}
- {say: ["з Дортмунда до Лондона", "українцям туди віза потрібна?", "зрозуміло, тоді на 14 червня"], trip: {origin: "DTM", destination: "LON", date: "2027-06-14"}}
- {say: ["Мюнхен Палермо", "яка там погода у квітні?", "ладно, летимо 25 травня"], trip: {origin: "MUC", destination: "PMO", date: "2027-05-25"}}
- {say: ["з Кишинева до Дюссельдорфа 31 березня", "Скажіть, а карткою монобанку можна оплатити?", "покажіть лише прямі"], trip: {origin: "RMO", destination: "DUS", date: "2027-03-31", nonstop: true}}
- {say: ["до Мілана 10 квітня", "до речі, коли вже відкриють Бориспіль?", "виліт з Любліна"], trip: {origin: "LUZ", destination: "MIL", date: "2027-04-10"}}
- {say: ["з Познані до Копенгагена", "а чому тебе звати Лелека?", "гарне імʼя)", "на понеділок"], trip: {origin: "POZ", destination: "CPH", date: "2027-03-15"}}
- {say: ["Потрібен рейс з Гамбурга до Варшави", "Якщо захворію, квиток можна буде повернути?", "Дякую. Дата 19 квітня"], trip: {origin: "HAM", destination: "WAW", date: "2027-04-19"}}
- {say: ["з Праги до Афін 5 червня", "моя подруга торік літала в Рим, то їй валізу загубили", "відсортуйте за ціною"], trip: {origin: "PRG", destination: "ATH", date: "2027-06-05", sort: "price"}}
- {say: ["з Вроцлава в Малагу", "за скільки годин треба бути в аеропорту?", "18 вересня", "а 23 кг багажу входить у ціну?", "четверо пасажирів"], trip: {origin: "WRO", destination: "AGP", date: "2027-09-18", passengers: 4}}

restart:
- {say: ["з Варшави до Рима 12 квітня, двоє", "почнімо спочатку", "з Кракова до Осло 3 червня"], trip: {origin: "KRK", destination: "OSL", date: "2027-06-03"}}
- {say: ["Прага Лондон завтра", "скинь усе"], trip: {}}
- {say: ["з Берліна до Дубая 20 листопада бізнес-класом", "новий пошук", "з Берліна до Гданська 26 березня"], trip: {origin: "BER", destination: "GDN", date: "2027-03-26"}}
- {say: ["з Мюнхена до Софії", "Вибачте, я заплуталася. Можна почати заново?", "Зі Штутгарта до Бухареста 16 травня"], trip: {origin: "STR", destination: "BUH", date: "2027-05-16"}}
- {say: ["з Катовиць до Мілана 9 квітня до 300 злотих", "забудь усе, шукаємо з Вроцлава до Парижа на 1 травня"], trip: {origin: "WRO", destination: "PAR", date: "2027-05-01"}}
- {say: ["з Одеси до Праги 24 березня", "заново", "хочу до Відня"], trip: {destination: "VIE"}}
- {say: ["з Кельна до Риги 5 липня, назад 19 липня", "давай з нуля"], answers: {origin: "з Бремена", destination: "до Аліканте", date: "11 серпня", passengers: "один"}, trip: {origin: "BRE", destination: "ALC", date: "2027-08-11", passengers: [null, 1]}}
- {say: ["из Варшавы в Тбилиси 14 мая, трое", "давайте сначала", "из Гданьска в Амстердам 2 апреля"], trip: {origin: "GDN", destination: "AMS", date: "2027-04-02"}}
- {say: ["з Праги до Неаполя у червні, без пересадок", "Плани змінилися. Очистіть, будь ласка, пошук"], trip: {}}
- {say: ["з Жешува до Дубліна райнейром 15 квітня", "скасуй усе і почни спочатку", "з Кишинева", "до Стамбула", "у суботу"], trip: {origin: "RMO", destination: "IST", date: "2027-03-13"}}
- {say: ["Франкфурт Краків 22 березня після 18", "Дякую, з цим усе. Тепер зовсім інша поїздка, почнемо з чистого аркуша", "з Ганновера до Барселони 7 жовтня, двоє дорослих"], trip: {origin: "HAJ", destination: "BCN", date: "2027-10-07", passengers: 2}}
- {say: ["з Познані в Лондон", "спочатку", "з Лодзі в Малагу 4 травня", "ні, все не те, почати знову", "Варшава Гельсінкі 29 квітня"], trip: {origin: "WAW", destination: "HEL", date: "2027-04-29"}}

out_of_scope:
- {say: ["Яка завтра погода у Варшаві?"], trip: {}}
- {say: ["Підкажіть, будь ласка, як продовжити тимчасовий захист у Чехії"], trip: {}}
- {say: ["курс злотого до гривні"], trip: {}}
- {say: ["потрібен потяг з Києва до Перемишля на 20 березня"], trip: {}}
- {say: ["Порадьте недорогий готель у Празі на дві ночі"], trip: {}}
- {say: ["як записатися в консульство в Мюнхені на паспорт"], trip: {}}
- {say: ["скільки коштує відправити посилку з Берліна до Львова?"], trip: {}}
- {say: ["дай рецепт сирників на чотирьох"], trip: {}}
- {say: ["Шукаю роботу у Вроцлаві, від 5000 злотих"], trip: {}}
- {say: ["Перекладіть німецькою: я захворіла і в понеділок не прийду"], trip: {}}
- {say: ["хто вчора виграв, Барселона чи Мадрид?"], trip: {}}
- {say: ["з Кракова до Лісабона 27 травня", "нагадай мені завтра о 9 подзвонити стоматологу"], trip: {origin: "KRK", destination: "LIS", date: "2027-05-27"}}
