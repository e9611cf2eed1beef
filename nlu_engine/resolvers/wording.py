"""Closed word classes that change what the tracker does with a message, and that no label carries."""

import re

from nlu_engine.frame import SemanticFrame
from nlu_engine.phrases import Phrases
from nlu_engine.resolvers.people import REMOVAL_PATTERN
from nlu_engine.resolvers.span_agreement import KEEPING_PATTERN

DISJUNCTIONS = frozenset({"або", "чи", "или", "либо"})
INQUIRY_WORDS = frozenset(
    {"що", "шо", "что", "які", "какие", "є", "есть", "скільки", "скіки", "сколько", "якщо", "если"}
)
LOOKING_STEMS = ("глян", "покаж", "подив", "посмотр", "перевір", "провер")
OUTBOUND_WORDS = frozenset({"туди", "туда"})
BEGINNING_STEMS = ("спочат", "сперш", "початк", "найперш", "первісн", "первонач", "изначал", "сначал", "начал")
RESTART_STEMS = ("спочатку", "сначал", "заново", "наново", "очист", "скасу", "скинь", "сброс", "обнул")
RECALL_STEMS = ("бул", "був", "был", "як", "как", "той", "тот", "верн", "поверн", "перш", "перв")
PREVIOUS_STEMS = ("попередн", "предыдущ", "відкот", "відкат", "откат")
LIST_STEMS = ("варіанти", "варианты", "спис", "рейси", "рейсы")
SEPARATE_STEMS = ("окрем", "отдельн", "нов")
FIRST_STEMS = ("перш", "перв")
RETURN_STEMS = ("назад", "взад", "зворот", "обратн", "сюд")
TAKING_STEMS = ("давай", "дай", "беру", "берем", "хочу", "пиш", "запиш", "бронюй", "бронир", "оформ")
LIMITING_STEMS = ("тільки", "лише", "только")
REVERSAL_STEMS = ("зворотн", "навпаки", "обратн", "наоборот")
OTHER_STEMS = ("інш", "друг")
BOTH_STEMS = ("обидв", "обе")
CEILING_STEMS = ("максим", "щонайб", "вклад", "укладыв", "уклад", "межа", "ліміт", "лимит", "дорож", "бюджет", "предел")
DAY_STEMS = ("дат", "числ", "день", "дне", "пошук", "поиск")
PARTICLES = frozenset("а і и ну на в у то тоді тогда якщо если може может чи ні нет числа краще лучше".split())  # noqa: SIM905
DIFFERENCE_PATTERN = re.compile(
    r"різниц|разниц|перепла[тч]|\bна ?ск[іо]ль?к[ио] .*(?:дорож|дешев|довш|дольш|швидш|быстре)"
)
PHONE_ENDING_PATTERN = re.compile(
    r"(?:останн|последн)\w+ (?:\w+ )?цифр|(?:телефон|номер)\w* .*(?:закінчу|кінча|заканчива|оканчива|[ву] ?к[іо]нц)"
)
DIGRESSION_PATTERN = re.compile(r"до речі|до слова|між іншим|кстати|к слову|между прочим")
PAST_TRIP_PATTERN = re.compile(
    r"(?=.*\b(?:колись|[ву]останнє|торік|когда|последний раз|молодост))(?=.*\b(?:літа|лета)(?:в|л[аи]?)\b)"
    r"(?!.*\b(?:тепер|зараз|сейчас|знов|снова|треба|потріб|над[оа]|нуж|хоч|давай|цього разу))"
)
SAME_PASSENGERS_PATTERN = re.compile(
    r"\b(?:на мене ж|на меня же|(?:дані|данные|люди|пасажир\w*) т\w{1,2} (?:сам\w+|же?)"
    r"|т\w{1,2} (?:сам\w+|же?) дан\w+)\b"
)
THIRD_PERSON_LOCATION_PATTERN = re.compile(
    r"^(?:а )?(?:він|вон[аи]|он[аи]?) (?:(?:жив|прац|работ|зараз|сейчас)\w* )?[ву] "
)
SAME_WEEK_PATTERN = re.compile(r"\bт\w{1,3} (?:же? |сам\w+ )+(?:тиж|недел)")
MAX_FRAGMENT_WORD_COUNT = 2
_REQUEST_WORD_PATTERN = re.compile(
    r"\b(?:кращ|луч[шчт]|дава[йв]|(?:[зп][оа]?|с)?м[іе]н(?:[иі]ть|яй|ит|и\b|ь\b|ює|яє)|[пз]о?сун|сдвин|кин[ь]"
    r"|пере(?:н[еіо]с|роб|кин|пиш|став|сун|ігр|игр|гра|дум|плут|пут|вір)|треба|тре\b|потріб|над[оа]\b|нуж|хоч[уе]|хотим"
    r"|(?:по|ви|вы|при)?(?:леч|лет[иі][мтш]|лете?т)|вил[іь]т|переліт|рейс|квит|б[іи]л[еє]т|дат[аиуі]|числ|повернен"
    r"|(?:по)?шука|(?:по)?ищ|з?найд|покаж|глян|(?:по)?див[иі]|посмотр|провер|с?[пз]р?об[иуі](?![лв])|попроб|сдела|(?:по)?став"
    r"|пиш[иі]|(?:не)?хай|пусть|замість|вместо|помил|ошиб|сплут|тоді|тогда|то(?:му|ж|бто)?\b|отже|поэтому|значит|таки"
    r"|так (?:що|шо|что)|тепер|назад|обратн|туд[иа]|як[щш]о|[еє]сл[иі]|мож(?:е|на|но)|н(?:і|є|ет)\b|стоп|ой\b|виправ"
    r"|исправ|бер[уе]|зручн|удобн|ближ[че]|дешев|виход|получа|доведеть|прид[её]т|мус[иі]|мушу|тільки|только|або\b|теж)"
)
ADDITION_PATTERN = re.compile(r"\b(?:плюс|дода[йтв]|доба[вь]|[вд]о?пиш|докин|і?ще одн|ещ[её] од|теж лет|тоже лет)|^\+ ")


def has_disjunction(frame: SemanticFrame) -> bool:
    """An initial «чи» only marks a question."""
    return not DISJUNCTIONS.isdisjoint(_get_words(frame)[1:])


def is_inquiry(frame: SemanticFrame) -> bool:
    """«а що є на 21-ше» asks to look, whereas «давай на 21-ше» asks to change."""
    return any(word in INQUIRY_WORDS or word.startswith(LOOKING_STEMS) for word in _get_words(frame))


def names_only_outbound(frame: SemanticFrame) -> bool:
    words = _get_words(frame)
    return not OUTBOUND_WORDS.isdisjoint(words) and not any(word.startswith(RETURN_STEMS) for word in words)


def names_beginning(frame: SemanticFrame) -> bool:
    """«як було спочатку» and «перша дата» ask for the first value. A tagged «перший» is an offer's position."""
    stems = BEGINNING_STEMS + (() if any(m.value is not None for m in frame.mentions) else FIRST_STEMS)
    return has_stem(frame, stems)


def has_difference(frame: SemanticFrame) -> bool:
    """«на скільки він дорожчий» asks about two offers."""
    return DIFFERENCE_PATTERN.search(" ".join(_get_words(frame))) is not None


def asks_to_restart(frame: SemanticFrame) -> bool:
    return has_stem(frame, RESTART_STEMS) and not has_stem(frame, RECALL_STEMS)


def is_question(frame: SemanticFrame) -> bool:
    return frame.prediction is None or "?" in frame.prediction.text


def has_stem(frame: SemanticFrame, stems: tuple[str, ...]) -> bool:
    return any(word.startswith(stems) for word in _get_words(frame))


def is_single_word(frame: SemanticFrame) -> bool:
    return len(_get_words(frame)) == 1


def is_bare_value(frame: SemanticFrame) -> bool:
    """Whether every word outside the spans is a particle or a preposition."""
    return frame.prediction is not None and PARTICLES.issuperset(_get_untagged_words(frame))


def find_phone_endings(frame: SemanticFrame) -> list[str]:
    """The digits that a phone is said to end in, without those that follow «не»."""
    text = " ".join(_get_words(frame))
    endings = re.findall(r"(?<!не )(?<!не на )(?<!\d)(?<!\d )\d(?: ?\d){0,3}(?! ?\d)", text)
    return [ending.replace(" ", "") for ending in endings] if PHONE_ENDING_PATTERN.search(text) else []


def has_request_word(frame: SemanticFrame) -> bool:
    """Changes are asked for with a small set of words, whereas a remark may use any. A fragment needs none."""
    words = _get_untagged_words(frame)
    is_fragment = sum(len(word) > 2 for word in words) <= MAX_FRAGMENT_WORD_COUNT or _get_words(frame)[:1] == ["а"]
    return is_fragment or _REQUEST_WORD_PATTERN.search(" ".join(words)) is not None


def marks_digression(frame: SemanticFrame) -> bool:
    return DIGRESSION_PATTERN.search(" ".join(_get_words(frame))) is not None


def recalls_past_trip(frame: SemanticFrame) -> bool:
    return PAST_TRIP_PATTERN.match(" ".join(_get_words(frame))) is not None


def names_same_passengers(frame: SemanticFrame) -> bool:
    return SAME_PASSENGERS_PATTERN.search(" ".join(_get_words(frame))) is not None


def locates_other_person(frame: SemanticFrame) -> bool:
    return THIRD_PERSON_LOCATION_PATTERN.match(" ".join(_get_words(frame))) is not None


def names_same_week(frame: SemanticFrame) -> bool:
    return SAME_WEEK_PATTERN.search(" ".join(_get_words(frame))) is not None


def has_addition(frame: SemanticFrame) -> bool:
    return ADDITION_PATTERN.search(" ".join(_get_words(frame))) is not None


def has_keeping_word(frame: SemanticFrame) -> bool:
    return KEEPING_PATTERN.search(" ".join(_get_words(frame))) is not None


def has_removal(frame: SemanticFrame) -> bool:
    return REMOVAL_PATTERN.search(" ".join(_get_words(frame))) is not None


def _get_untagged_words(frame: SemanticFrame) -> list[str]:
    tokens = Phrases(frame.prediction).untagged_tokens if frame.prediction else ()
    return [token.text for token in tokens if token.text[:1].isalpha()]


def _get_words(frame: SemanticFrame) -> list[str]:
    return [token.text for token in frame.prediction.words] if frame.prediction else []
