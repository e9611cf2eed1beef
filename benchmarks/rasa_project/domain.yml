version: "3.1"

# The corpus's intents and entities are added at training. No action server is needed.
slots:
  origin:
    type: text
    influence_conversation: false
    mappings:
      - {type: from_entity, entity: city_name, role: fromloc}
  destination:
    type: text
    influence_conversation: false
    mappings:
      - {type: from_entity, entity: city_name, role: toloc}
  date:
    type: text
    influence_conversation: false
    mappings:
      - {type: from_entity, entity: day_number, role: depart_date}

forms:
  trip_form:
    required_slots: [origin, destination, date]

responses:
  utter_greet: [{text: "Вітаю! Куди летимо?"}]
  utter_ask_origin: [{text: "Звідки летите?"}]
  utter_ask_destination: [{text: "Куди летите?"}]
  utter_ask_date: [{text: "На яку дату?"}]
  utter_trip: [{text: "Шукаю рейси: {origin}, {destination}, {date}."}]
  utter_welcome: [{text: "Будь ласка!"}]
  utter_default: [{text: "Не розумію."}]
