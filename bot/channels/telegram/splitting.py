"""Splitting text to fit Telegram's message length limit."""

from bot.messages import Attachment, Message

MAX_UNITS = 4096  # Counted in UTF-16 units, which is safe whether Telegram counts those or characters.
MAX_CAPTION_UNITS = 1024
QUOTE_PREFIX = "│ "  # The templates of staff notes put it before each line that a traveller typed.
MAX_HEADING_LENGTH = 60


def split_text(text: str, limit: int = MAX_UNITS) -> list[str]:
    """Cut at the last paragraph, line or word that fits and leaves the piece at least half full."""
    pieces = []
    while text := text.strip():
        # Decoding drops the half of a surrogate pair that the limit may cut through.
        piece = text[:limit].encode("utf-16-le")[: 2 * limit].decode("utf-16-le", "ignore")
        if len(piece) < len(text):
            cuts = (piece.rfind(separator, len(piece) // 2) for separator in ("\n\n", "\n", " "))
            piece = piece[: next((cut for cut in cuts if cut > 0), None)]
        pieces.append(piece.rstrip())
        text = text[len(piece) :]
    return pieces


def attach_file(texts: list[str], attachment: Attachment | None) -> list[Message]:
    """Return a message for each of `texts`. The last is the caption of `attachment` if it fits, or precedes it."""
    messages = [Message(text) for text in texts]
    if attachment:
        has_caption = bool(texts) and len(split_text(texts[-1], MAX_CAPTION_UNITS)) == 1
        caption = messages.pop().text if has_caption else ""
        messages.append(Message(caption, attachment=attachment))
    return messages


def split_quoting_text(text: str) -> list[str]:
    """Like `split_text`, but a piece that starts inside a quotation repeats its heading and its line prefix."""
    pieces, offset = [], 0
    for piece in split_text(text, MAX_UNITS - 2 * (MAX_HEADING_LENGTH + len("\n" + QUOTE_PREFIX))):
        offset = text.index(piece, offset)
        *earlier_lines, line_start = text[:offset].split("\n")
        prefix = ""
        if (line_start + piece).startswith(QUOTE_PREFIX.strip()):
            heading = next((line for line in reversed(earlier_lines) if not line.startswith(QUOTE_PREFIX)), "")
            prefix = heading[:MAX_HEADING_LENGTH] + "\n" + (QUOTE_PREFIX if line_start else "")
        pieces.append(prefix + piece)
        offset += len(piece)
    return pieces
