"""The parts of an .xlsx workbook's styles that carry meaning: strike-through, red, and units in number formats."""

import colorsys
import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

MIN_RED_SATURATION = 0.15
MIN_RED_BRIGHTNESS = 0.5
MAX_RED_HUE_DISTANCE = 15 / 360
RED_PALETTE_INDEXES = {"2", "10", "16", "29"}
BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
MAX_FORMAT_LENGTH = 255

# A quoted literal, a currency with its locale, another bracket, padding, an escaped character, or any character.
_FORMAT_TOKEN = re.compile(r'"([^"]*)"|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|\\(.)|(General|.)', re.IGNORECASE)


class CellStyle(NamedTuple):
    is_struck: bool = False
    is_red: bool = False
    # The text that the number format displays around a number, such as a currency or a percent sign.
    prefix: str = ""
    suffix: str = ""


def parse_styles(stylesheet: Element) -> dict[str, CellStyle]:
    """Return the styles that differ from the default, by the value of a cell's `s` attribute."""
    fonts, fills = stylesheet.findall("{*}fonts/{*}font"), stylesheet.findall("{*}fills/{*}fill")
    struck_fonts = {str(index) for index, font in enumerate(fonts) if is_struck(font)}
    red_fonts = {str(index) for index, font in enumerate(fonts) if _is_red(font.find("{*}color"))}
    red_fills = {str(index) for index, fill in enumerate(fills) if _is_red(fill.find("{*}patternFill/{*}fgColor"))}
    formats = BUILT_IN_FORMATS | {
        element.get("numFmtId", ""): element.get("formatCode", "")
        for element in stylesheet.iterfind("{*}numFmts/{*}numFmt")
    }
    affixes = {format_id: _extract_affixes(code) for format_id, code in formats.items()}
    styles = {
        str(index): CellStyle(
            element.get("fontId") in struck_fonts,
            element.get("fontId") in red_fonts or element.get("fillId") in red_fills,
            *affixes.get(element.get("numFmtId", ""), ("", "")),
        )
        for index, element in enumerate(stylesheet.iterfind("{*}cellXfs/{*}xf"))
    }
    return {index: style for index, style in styles.items() if any(style)}


def is_struck(element: Element) -> bool:
    """Return whether a font, or any run of a rich text, is struck through."""
    return any(strike.get("val") not in ("0", "false") for strike in element.iterfind(".//{*}strike"))


def _is_red(color: Element | None) -> bool:
    if color is None:
        return False
    red, green, blue = (channel / 255 for channel in bytes.fromhex(color.get("rgb", "")[-6:].zfill(6)))
    hue, saturation, brightness = colorsys.rgb_to_hsv(red, green, blue)
    return color.get("indexed") in RED_PALETTE_INDEXES or (
        min(hue, 1 - hue) <= MAX_RED_HUE_DISTANCE
        and saturation >= MIN_RED_SATURATION
        and brightness >= MIN_RED_BRIGHTNESS
    )


def _extract_affixes(format_code: str) -> tuple[str, str]:
    """Return the literal text before and after the digits in the format's section for positive numbers."""
    prefix, suffix, has_digits = "", "", False
    for quoted, currency, escaped, character in _FORMAT_TOKEN.findall(format_code[:MAX_FORMAT_LENGTH]):
        if character == ";":
            break
        if character.lower() in ("0", "#", "?", "general"):
            has_digits, suffix = True, ""
        elif has_digits:
            suffix += quoted + currency + escaped + character
        else:
            prefix += quoted + currency + escaped + character
    return (prefix.lstrip(), suffix.rstrip(" .,")) if has_digits else ("", "")
