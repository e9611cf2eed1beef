"""The result of reading a timetable."""

from dataclasses import dataclass, field

from flights.timetable.rows import Cancellation, Row


@dataclass
class TimetableImport:
    """`rows` may be imported only if `errors` is empty. `notes` list what was left out."""

    rows: list[Row] = field(default_factory=list)
    cancellations: list[Cancellation] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
