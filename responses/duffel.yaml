# A Duffel offer's baggage allowance for each passenger. These are `str.format` templates.
baggage.checked: "{count} × валіза"
baggage.carry_on: "{count} × ручна поклажа"
baggage.none: "не включено"
