"""The importer's messages, which the agency's staff read in Ukrainian."""

from importlib.resources import files

from common.yaml_files import read_yaml
from flights.timetable.words import VOCABULARY

MAX_QUOTED_LENGTH = 120

_TEMPLATES = read_yaml(files("leleka_responses") / "sheets" / "messages.yaml", dict[str, str])


class CellError(ValueError):
    """An invalid cell. `field` names its column where the code that catches the error cannot know it."""

    def __init__(self, key: str, field: str = "", /, **parameters: object) -> None:
        super().__init__(format_message(key, **parameters))
        self.field = field


def format_message(key: str, /, **parameters: object) -> str:
    return _TEMPLATES[key].format(**parameters)


def get_field_title(field: str) -> str:
    return VOCABULARY.columns[field][0]


def quote_text(text: str) -> str:
    """Return a cell's `text` in guillemets, truncated, and without the control characters that a terminal runs."""
    printable = "".join(filter(str.isprintable, text[:MAX_QUOTED_LENGTH]))
    return f"«{printable}{'…' * (len(text) > MAX_QUOTED_LENGTH)}»"
