"""What every format is read into."""

from dataclasses import dataclass, field

from training.nlu.example import Example


@dataclass(frozen=True, slots=True)
class Corpus:
    train: list[Example] = field(default_factory=list)
    dev: list[Example] = field(default_factory=list)
    test: list[Example] = field(default_factory=list)
    synonyms: dict[str, str] = field(default_factory=dict)  # Lower-cased spelling to value.
    lookups: dict[str, list[str]] = field(default_factory=dict)  # Slot to more values, for augmentation.
    ignored: list[str] = field(default_factory=list)  # What the files hold that training does not use.
