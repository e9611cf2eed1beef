"""Booking records, and the stored timetable with its seat allocations.

Staff tools use `bot.bookings.container.create_booking_services` and `bot.bookings.export`.
"""
