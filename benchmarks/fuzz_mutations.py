"""Mutations of valid inputs."""

import io
import re
from zipfile import ZIP_DEFLATED, ZipFile

NUMBERS = (
    *(
        "0",
        "00",
        "1",
        "-1",
        "13",
        "24",
        "29",
        "31",
        "32",
        "60",
        "99",
        "366",
        "1899",
        "9999",
        "0.5",
        "0,0",
        "1e9",
        "1_0",
    ),
    *(
        "nan",
        "inf",
        "2147483648",
        "9" * 12,
        "9" * 40,
        "9" * 4500,
        "²",
        "٣",
        "½",
        "①",
        "１２",
        "9999-12-31",
        "0001-01-01",
    ),
)
MARKS = (
    *" \t\n\r\0.,;:/\\-–+*=#!~?&%@|\"'’`()[]{}<>€$",
    *"İıßŉǰﬁΐ\u0301\u0306\u00ad\u00a0\u200b\u200d\u2028\ufeff\ufe0f\x85\x1c👍✈𝐚",
    *("- ", ": ", "&a ", "*a", "!!set ", "](", "]{", '{"entity": ', "\\u0000", "\\ud800", "\\U99999999"),
)
TOKEN = re.compile(r"\d+|[^\W\d]+|.", re.DOTALL)


def mutate_text(rng, text, donors):
    """A few edits of whole tokens. `donors` supply words that the parser knows."""
    tokens = TOKEN.findall(text) or [""]
    for _ in range(rng.choice((1, 1, 2, 3, 6))):
        index = rng.randrange(len(tokens))
        end = index + rng.randint(1, 4)
        match rng.randrange(10):
            case 0:
                tokens[index:end] = [""]
            case 1 | 2:
                tokens.insert(index, rng.choice(MARKS))
            case 3 | 4:
                digits = [token_index for token_index, token in enumerate(tokens) if token.isdecimal()]
                tokens[rng.choice(digits or [index])] = rng.choice(NUMBERS)
            case 5:
                tokens[index] = rng.choice(TOKEN.findall(rng.choice(donors)))
            case 6:
                tokens[index:index] = TOKEN.findall(f" {rng.choice(donors)} ")
            case 7:
                cut = rng.randint(0, len(tokens[index]))
                tokens[index] = (
                    tokens[index][:cut] + rng.choice(("", rng.choice(MARKS))) + tokens[index][cut + 1 :].upper()
                )
            case 8:
                tokens[index] = "".join(tokens[index:end])[:40] * rng.choice((2, 2, 3, 3, 10, 10, 100, 3000))
            case _:
                other = rng.randrange(len(tokens))
                tokens[index], tokens[other] = tokens[other], tokens[index]
    return "".join(tokens)


def corrupt_bytes(rng, content):
    """Replace one byte of `content`, or truncate it."""
    index = rng.randrange(len(content))
    return content[:index] + (bytes([rng.randrange(256)]) + content[index + 1 :] if rng.random() < 0.9 else b"")


def mutate_archive(rng, content):
    """Return a valid archive with one mutated member."""
    archive, packed = ZipFile(io.BytesIO(content)), io.BytesIO()
    target_name = rng.choice([name for name in archive.namelist() if name.startswith("xl/") and "theme" not in name])
    with ZipFile(packed, "w", ZIP_DEFLATED) as out:
        for name in archive.namelist():
            text = archive.read(name).decode()
            out.writestr(name, mutate_text(rng, text, [text]) if name == target_name else text)
    return packed.getvalue()
