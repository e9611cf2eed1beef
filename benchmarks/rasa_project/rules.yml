version: "3.1"

rules:
  - rule: greet
    steps:
      - intent: greet
      - action: utter_greet
  - rule: open the form
    steps:
      - intent: flight
      - action: trip_form
      - active_loop: trip_form
  - rule: submit the form
    condition:
      - active_loop: trip_form
    steps:
      - action: trip_form
      - active_loop: null
      - slot_was_set:
          - requested_slot: null
      - action: utter_trip
  - rule: change the trip
    steps:
      - intent: value
      - action: utter_trip
  - rule: answer thanks
    steps:
      - intent: thank
      - action: utter_welcome
