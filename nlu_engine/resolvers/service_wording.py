"""Word rules for paying and for special needs, which no label of the model carries."""

import re

from nlu_engine.prediction import NluPrediction

_MONEY = r"(?:грош|кошт[иі]|деньг)"
_TRANSFER = (
    r"(?:ски[нд]|перекаж|перерах|перев[еіо]|перечисл|наді[йс]|надс|прийш|приш|дійш|дош|отрим|получ|[во]і?[дт]прав)"
)
PAYMENT_PATTERN = re.compile(
    r"\b(?:(?:о|с|за|про)пла[тч]|плат(?:ит|им|іж|еж|ёж)|рекв[іи]зит|iban|[іи]нво[йї]с|квитанц|чек\b|в[иы]куп|розрахува"
    r"|розрахую|переказ|(?<!на )(?:рахунок|сч[её]т)\b|карт(?:кою|ою|ой|ку|очкой)\b|готівк|наличн"
    rf"|{_TRANSFER}\w* (?:\w+ )?{_MONEY}|{_MONEY}\w* (?:\w+ ){{0,2}}{_TRANSFER})"
)
OTHER_CHARGE_PATTERN = re.compile(
    r"\b(?:багаж|валіз|чемодан|поклаж|реєстрац|регистрац|штраф|податок|(?:по)?верн|возврат)"
)
REFUND_PATTERN = re.compile(rf"(?=.*\b(?:(?:по)?верн|возврат|відшкод)).*\b(?:{_MONEY}|оплат|денег)")
NEXT_STEP_PATTERN = re.compile(
    r"\b(?:що|шо|что) (?:\w+ )?(?:далі|дальше|тепер|теперь)\b|\b(?:як|как) (?:\w+ )?(?:підтверд|подтверд)"
    r"|\b(?:як|как) (?:\w+ )?(?:отрима|получи|забра)\w+ (?:квит|билет)"
)

_BAG = r"(?:багаж|валіз|чемодан|сумк)"
_EXTRA = r"(?:додатков|дополнительн|зайв|негабаритн|ще одн|ещ[её] од|другу|вторую|докуп)"
_SPECIAL = r"(?:спец|дитяч|детск|діабет)"
_STROLLER = r"(?:дитяч|детск)\w+ (?:віз[ок]\w+|коляск\w+)|візоч\w+"
# By `RequestKind`. The text that one pattern matches is hidden from those after it.
NEED_PATTERNS = {
    "baggage": re.compile(
        rf"\b(?:{_EXTRA}\w* (?:\w+ )?{_BAG}\w*|{_STROLLER}|лиж[іа]\w*|лыж[иа]\w*|сноуборд\w*|велосипед\w*)\b"
    ),
    "assistance": re.compile(
        r"\b(?:віз(?:ок|ка|ку|ком)|коляск\w+|колісн\w+|[іи]нвалід\w*|инвалид\w*|маломоб\w+|милиц\w+|костыл\w+"
        r"|(?:допомог|помощ|супров|сопровожд)\w+ (?:в|у|по|при|під час|на) (?:аеропорт|аэропорт|посад|пересад)\w+)\b"
    ),
    "pet": re.compile(
        r"\b(?:кіт|кот(?:а|у|ом|ами|ів|ик\w*)?|кішк\w+|кошк\w+|кошен\w+|соба[кч]\w+|пес(?:ик\w*)?|пса|псом|цуцен\w+"
        r"|щен[коя]\w*|тварин\w*|животн\w+|улюблен(?:ець|ц\w+)|папуг\w+|переноск\w+)\b"
    ),
    "meal": re.compile(
        rf"\b(?:вегетар|веган|кошер|халял|безглютен|без глютен|{_SPECIAL}\w* ?(?:харчув|питани|меню))\w*"
    ),
}
NEED_CUE_PATTERN = re.compile(
    r"\b(?:потріб|треба|нуж|надо|замов|закаж|дода[йт]|доба[вь]|докуп|хоч|хотим|оформ|прошу|вез[уе]|бер[уе]|візьм|возьм"
    r"|буде|лечу|лет[иія]|полеч|полет|їде|зі? |із |с |на віз|на коляс|на милиц)"
)
NEED_DENIAL_PATTERN = re.compile(
    r"\b(?:не (?:потріб|треба|нуж|надо|бер|буде|вез|лет)|без (?!глютен|перес|багаж)|скасу|відмін|отмен|прибер|убер|нема"
    r"|(?:за)?лиш[уиаі]|остав[лиь])"
)
QUESTION_PATTERN = re.compile(r"^(?:а )?(?:чи|скільки|сколько|як|как)\b|\bможн[ао]\b")
BOOKING_PATTERN = re.compile(r"\b(?:брон[ьіюи]|бронюван|квит|б[іи]л[еє]т|рейс)")
CLAUSE_BOUNDARY = re.compile(r" [,.;!] ")


def mentions_payment(prediction: NluPrediction) -> bool:
    text = _join_words(prediction)
    return PAYMENT_PATTERN.search(text) is not None and OTHER_CHARGE_PATTERN.search(text) is None


def asks_for_refund(prediction: NluPrediction) -> bool:
    return REFUND_PATTERN.match(_join_words(prediction)) is not None


def asks_for_next_step(prediction: NluPrediction) -> bool:
    return NEXT_STEP_PATTERN.search(_join_words(prediction)) is not None


def find_special_needs(prediction: NluPrediction) -> dict[str, bool]:
    """Map each kind that is named to False if its clause denies it, as «візок не потрібен» does, and else to True."""
    needs = {}
    for clause in CLAUSE_BOUNDARY.split(_join_words(prediction)):
        is_denied = NEED_DENIAL_PATTERN.search(clause) is not None
        for kind, pattern in NEED_PATTERNS.items():
            clause, match_count = pattern.subn("", clause)
            if match_count:
                needs[kind] = not is_denied
    return needs


def states_need(prediction: NluPrediction) -> bool:
    """«лечу з котом» states one. «а з котом можна?» asks, and «Олег Кіт» only has the word."""
    return not is_phrased_as_question(prediction) and NEED_CUE_PATTERN.search(_join_words(prediction)) is not None


def names_booking(prediction: NluPrediction) -> bool:
    """«скасуйте бронь з котом» cancels the booking, whereas «скасуйте візок» withdraws a request."""
    return BOOKING_PATTERN.search(_join_words(prediction)) is not None


def is_phrased_as_question(prediction: NluPrediction) -> bool:
    return "?" in prediction.text or QUESTION_PATTERN.search(_join_words(prediction)) is not None


def _join_words(prediction: NluPrediction) -> str:
    return " ".join(token.text for token in prediction.words)
