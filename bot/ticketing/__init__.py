"""The background job that buys tickets, tracks airline changes, and sends itineraries and reminders."""
