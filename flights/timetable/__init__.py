"""The operator's own flights: read from a spreadsheet, packed for the store, and turned into offers."""
