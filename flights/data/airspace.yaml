# To change a key, put it in airspace.yaml in LELEKA_HOME, together with `checked`.
version: 1
# Ukraine's sky has been closed to civil flights since 24 February 2022. This is the date of the newest report seen.
checked: 2025-12-14
closed: [UA]
# Airports that work although their country is closed, such as [LWO].
reopened: []
# Countries to which no flights are offered.
excluded: [RU, BY]
