// What the console calls the bot's labels. One that is not listed is shown as it is.

const INTENTS = {
  none: "без окремого запиту", flight: "пошук рейсу", airfare: "ціна або квиток", airline: "яка авіакомпанія",
  flight_time: "розклад", flight_no: "номер рейсу", aircraft: "який літак", capacity: "місткість літака",
  distance: "відстань або тривалість", airport: "про аеропорт", city: "про місто", abbreviation: "що означає код",
  quantity: "скільки рейсів", meal: "харчування", restriction: "умови тарифу", ground_service: "трансфер",
  ground_fare: "ціна трансферу",
};

const ACTS = {
  inform: "робить запит", value: "називає значення", yes: "погоджується", no: "заперечує", any: "каже «байдуже»",
  choose: "обирає варіант", book: "просить забронювати", more: "просить ще варіантів", repeat: "просить повторити",
  start_over: "починає спочатку", swap: "міняє міста місцями", greet: "вітається", thank: "дякує", bye: "прощається",
  help: "просить довідку", human: "кличе менеджера", question: "питає про інше", list_holds: "питає про свої броні",
  cancel_hold: "скасовує бронь", watch: "просить стежити за ціною", list_watches: "питає про стеження",
  unwatch: "скасовує стеження", out_of_scope: "пише не на тему", remark: "просто розповідає", pause: "просить зачекати",
  resume: "повертається до розмови", emergency: "пише про тривогу чи біду", complaint: "скаржиться",
  too_expensive: "каже, що дорого", compare: "просить порівняти", recommend: "просить порадити", undo: "відміняє останню зміну",
  restore_first: "повертається до першого пошуку", edit_passenger: "виправляє дані пасажира",
  reuse_passengers: "просить узяти ті самі дані", change_booking: "змінює бронь", new_trip: "хоче ще одну подорож",
  multi_city: "складає маршрут із кількох міст", explore: "питає, куди можна полетіти", next_flight: "питає про найближчий рейс",
  ask_departure: "питає про час вильоту", ask_arrival: "питає про час прильоту", ask_duration: "питає про тривалість",
  ask_stops: "питає про пересадки", ask_airline: "питає про авіакомпанію", ask_number: "питає номер рейсу",
  ask_aircraft: "питає про літак", ask_airport: "питає про аеропорт", ask_baggage: "питає про багаж", ask_price: "питає про ціну",
  ask_refund: "питає про повернення чи обмін", ask_passengers: "питає, хто записаний", ask_status: "питає про стан броні",
  ask_other: "питає інше про рейс", ask_same: "питає те саме про інший рейс",
};

// A slot is a role and a kind, as in fromloc.city_name, or a kind alone.
const SLOT_PARTS = {
  fromloc: "звідки", toloc: "куди", stoploc: "через", depart_date: "виліт", arrive_date: "приліт", return_date: "назад",
  depart_time: "виліт", arrive_time: "приліт", return_time: "назад", party: "пасажири",
  city_name: "місто", airport_name: "аеропорт", airport_code: "код аеропорту", state_name: "країна",
  day_name: "день тижня", day_number: "число", month_name: "місяць", year: "рік", today_relative: "від сьогодні",
  date_relative: "наступний, через", date: "дата цифрами", period: "період", shift: "зсув дати", time: "час",
  period_of_day: "пора доби", period_mod: "рано, пізно", time_relative: "до, після", start_time: "час від",
  end_time: "час до", days_code: "код днів", total: "усього", adults: "дорослі", companions: "супутники",
  children: "діти", infants: "немовлята", age: "вік", added: "ще хтось", cost_relative: "дешевше, не дорожче",
  fare_amount: "сума", fare_scope: "за особу чи на всіх", round_trip: "в один чи обидва боки", class_type: "клас",
  economy: "економ", fare_basis_code: "код тарифу", restriction_code: "код обмеження", flight_mod: "який саме рейс",
  flight_stop: "прямий чи з пересадкою", connect: "стикування", flight_days: "дні рейсів", flight_time: "розклад",
  flight_number: "номер рейсу", airline_name: "авіакомпанія", airline_code: "код авіакомпанії", aircraft_code: "літак",
  or: "або", mod: "уточнення", meal: "їжа", meal_description: "яка їжа", meal_code: "код харчування",
  transport_type: "транспорт", offer: "варіант", number: "просто число", return_airline: "авіакомпанія назад",
  leg: "туди чи назад", baggage: "багаж", layover: "тривалість пересадки", currency: "валюта", condition: "інша умова",
  given_name: "імʼя", surname: "прізвище", patronymic: "по батькові", phone: "телефон", email: "пошта",
  birth_date: "дата народження", passenger: "котрий пасажир", booking_code: "код броні",
};

export const POLARITIES = { wanted: "хоче", rejected: "не хоче", cleared: "байдуже" };
export const SCOPES = { trip: "про подорож", offer: "про варіант", booking: "про бронь", mentioned: "між іншим" };

const FIELDS = {
  origin: "звідки", destination: "куди", via: "через", date: "дата", date_to: "найпізніше", return_date: "назад",
  stay_days: "днів на місці", passengers: "пасажири", children: "діти", child_ages: "вік дітей", cabin: "клас",
  nonstop: "прямий рейс", airline: "авіакомпанія", avoided_airlines: "крім авіакомпаній", sort: "порядок",
  max_price: "бюджет", currency: "валюта", max_price_for_all: "бюджет на всіх", depart_after: "виліт після",
  depart_before: "виліт до", arrive_after: "приліт після", arrive_before: "приліт до", return_after: "назад після",
  return_before: "назад до", confirmation: "підтвердження", offer: "вибір варіанта", relaxation: "згода на інші умови",
  change: "що змінити", airport: "аеропорт", hours: "час вильоту", arrival_hours: "час прильоту",
  return_hours: "час вильоту назад", round_trip: "в один чи обидва боки", budget: "бюджет", baggage: "багаж",
  layover: "пересадка, хв", max_layover_minutes: "пересадка, хв", place: "місце", number: "число", name: "пасажир",
  phone: "телефон", birth: "дата народження", gender: "стать", email: "пошта", passport: "паспорт",
  passport_expiry: "паспорт дійсний до", citizenship: "громадянство", passenger: "котрий пасажир", booking_code: "код броні",
  flight_number: "номер рейсу", aircraft: "літак", return_airline: "авіакомпанія назад", leg: "туди чи назад",
  condition: "інша умова", hold: "згода на бронь", booking: "котра бронь", cancellation: "згода на скасування",
  person: "чи покликати менеджера",
};

const VALUES = {
  true: "так", false: "ні", economy: "економ", premium_economy: "преміум-економ", business: "бізнес", first: "перший",
  price: "за ціною", departure: "за часом вильоту", duration: "за тривалістю",
};

const ACTIONS = {
  request_origin: "спитати звідки", request_destination: "спитати куди", request_date: "спитати дату",
  request_passengers: "спитати про пасажирів", request_return: "спитати, коли назад", request_ages: "спитати вік дітей",
  request_change: "спитати, що змінити", offer_candidates: "уточнити місто", confirm_origin: "перепитати звідки",
  confirm_destination: "перепитати куди", confirm_date: "перепитати дату", confirm_passengers: "перепитати пасажирів",
  confirm_trip: "перепитати все", search: "шукати", narrow: "звузити пошук", show_offers: "показати варіанти",
  compare_airports: "порівняти аеропорти", relax_budget: "запропонувати дорожче", relax_airline: "інша авіакомпанія",
  relax_nonstop: "з пересадкою", relax_hours: "інший час", relax_via: "інша пересадка", relax_cabin: "інший клас",
  relax_date: "інша дата", relax_all: "без обмежень", report_nothing: "нічого не знайдено",
  report_no_route: "маршруту немає", request_name: "спитати імʼя", request_phone: "спитати телефон",
  request_detail: "спитати дані пасажира", confirm_hold: "перепитати про бронь", hold: "забронювати",
  offer_help: "підказати", offer_person: "запропонувати менеджера", wait: "чекати", relax_baggage: "без багажу",
  relax_layover: "довша пересадка", assume_adult: "припустити одного дорослого", assume_dates: "припустити найближчі дати",
  omit_echo: "не повторювати почутого", request_open: "спитати все разом", review_trip: "звірити подорож",
  offer_top_two: "запропонувати два тлумачення", recommend_offer: "порадити один варіант", suggest_day: "підказати дешевший день",
  suggest_airport: "підказати сусідній аеропорт", suggest_watch: "запропонувати стежити за ціною",
  suggest_manager: "порадити менеджера",
};

export const REASONS = {
  unknown_place: "невідоме місце", not_understood: "не зрозумів", unanswered: "немає відповіді", unsure: "не певен",
  corrected: "клієнт одразу виправив", refused: "відмовив як не на тему", proposed: "клієнт обрав підказку",
};

const createLookup = (names) => (label) => (Object.hasOwn(names, label) ? names[label] : String(label));

export const getIntentName = (intent) => intent.split("+").map(createLookup(INTENTS)).join(" + ");
export const getSlotName = (slot) => slot.split(".").map(createLookup(SLOT_PARTS)).join(": ");
export const getActName = createLookup(ACTS);
export const getActionName = createLookup(ACTIONS);
export const getFieldName = createLookup(FIELDS);
export const formatValue = (value) => createLookup(VALUES)(value).replace(/^(\d{4})-(\d\d)-(\d\d)$/, "$3.$2.$1");
export const describeLabels = (intent, acts) => [getIntentName(intent), ...acts.map(getActName)].join(" · ");
