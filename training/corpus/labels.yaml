# The labels of docs/labels.md. `leleka check` refuses any other.
intents: [
  none, flight, airfare, airline, flight_time, flight_no, aircraft, capacity, distance, airport, city, abbreviation,
  quantity, meal, restriction, ground_service, ground_fare,
  flight+airfare, flight+airline, airline+flight_no, airfare+flight_time, ground_service+ground_fare,
]
acts: [
  inform, value, "yes", "no", any, choose, book, more, repeat, start_over, swap, greet, thank, bye, help, human,
  question, list_holds, cancel_hold, watch, list_watches, unwatch, out_of_scope,
  remark, pause, resume, emergency, complaint, too_expensive, compare, recommend, undo, restore_first,
  edit_passenger, reuse_passengers, change_booking, new_trip, multi_city, explore, next_flight,
  ask_departure, ask_arrival, ask_duration, ask_stops, ask_airline, ask_number, ask_aircraft, ask_airport,
  ask_baggage, ask_price, ask_refund, ask_passengers, ask_status, ask_other, ask_same,
]
acts_without_spans: [out_of_scope]
slots: [
  city_name, airport_name, airport_code, state_name,
  fromloc.city_name, fromloc.airport_name, fromloc.airport_code, fromloc.state_name,
  toloc.city_name, toloc.airport_name, toloc.airport_code, toloc.state_name,
  stoploc.city_name, stoploc.airport_name, stoploc.airport_code, stoploc.state_name,
  depart_date.day_name, depart_date.day_number, depart_date.month_name, depart_date.year, depart_date.today_relative,
  depart_date.date_relative, depart_date.date, depart_date.period, depart_date.shift,
  arrive_date.day_name, arrive_date.day_number, arrive_date.month_name, arrive_date.year, arrive_date.today_relative,
  arrive_date.date_relative, arrive_date.date, arrive_date.period, arrive_date.shift,
  return_date.day_name, return_date.day_number, return_date.month_name, return_date.year, return_date.today_relative,
  return_date.date_relative, return_date.date, return_date.period, return_date.shift,
  depart_time.time, depart_time.period_of_day, depart_time.period_mod, depart_time.time_relative,
  depart_time.start_time, depart_time.end_time,
  arrive_time.time, arrive_time.period_of_day, arrive_time.period_mod, arrive_time.time_relative,
  arrive_time.start_time, arrive_time.end_time,
  return_time.time, return_time.period_of_day, return_time.period_mod, return_time.time_relative,
  return_time.start_time, return_time.end_time,
  day_name, day_number, month_name, today_relative, time, time_relative, period_of_day, days_code,
  cost_relative, fare_amount, fare_scope, round_trip, class_type, economy, fare_basis_code, restriction_code,
  flight_mod, flight_stop, connect, flight_days, flight_time, flight_number, airline_name, airline_code,
  aircraft_code, or, mod,
  meal, meal_description, meal_code, transport_type,
  party.total, party.adults, party.companions, party.children, party.infants, party.age, party.added,
  offer, number, return_airline, leg, baggage, layover, currency, condition,
  given_name, surname, patronymic, phone, email, birth_date, passenger, booking_code,
]
