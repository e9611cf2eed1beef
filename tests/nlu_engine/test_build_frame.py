from datetime import date, time
from decimal import Decimal

import pytest
from gold_frames import build_gold_frame, resolve_values

from nlu_engine.frame import Act, Budget, EntityCandidates, Numbers, OfferRank, People, Shift, Slot
from nlu_engine.prediction import Polarity, Scope
from nlu_engine.values import DateRange, Money, TimeWindow

TODAY = date(2027, 3, 10)


def build_candidates(*codes):
    return [EntityCandidates((code,)) for code in codes]


def build_exact_window(hour, minute=0):
    return TimeWindow(time(hour, minute), time(hour, minute))


def test_mentions_keep_text_order_scope_and_polarity():
    frame = build_gold_frame(
        "кум з [Ніцци](*city_name): не [лотом](@!airline_name), а [другий](@offer), і з [Праги](fromloc.city_name)",
        "choose+ask_price",
    )
    assert frame.acts == (Act.CHOOSE, Act.ASK_PRICE)
    assert frame.prediction.text.startswith("кум")
    assert [(mention.slot, mention.scope, mention.polarity) for mention in frame.mentions] == [
        (Slot.AIRLINE, Scope.OFFER, Polarity.NEGATED),
        (Slot.OFFER, Scope.OFFER, Polarity.AFFIRMED),
        (Slot.ORIGIN, Scope.TRIP, Polarity.AFFIRMED),
    ]


def test_one_slot_in_two_scopes_gives_two_mentions():
    old, new = build_gold_frame(
        "з [11](#depart_date.day_number) на [14](depart_date.day_number)", "change_booking"
    ).mentions
    assert (old.scope, old.value.start.day, new.scope, new.value.start.day) == (Scope.BOOKING, 11, Scope.TRIP, 14)


@pytest.mark.parametrize(
    ("annotated", "expected"),
    [
        (
            "о [7](@depart_time.time) [чи](@or) о [22](@depart_time.time)",
            [build_exact_window(7), build_exact_window(22)],
        ),
        ("на [10 45](@depart_time.time)", [build_exact_window(10, 45)]),
        ("о [8](@depart_time.time) [вечора](@depart_time.period_of_day)", [build_exact_window(20)]),
        ("з двох [ранкових](@depart_time.period_of_day)", [TimeWindow(time(5), time(12))]),
        ("тільки не [ранковий](!depart_time.period_of_day)", [TimeWindow(time(5), time(12))]),
        ("[найдешевший](@cost_relative)", [OfferRank.CHEAPEST]),
        ("[перший](@offer) чи [останній](@offer)", [1, -1]),
        ("за [87](@fare_amount)", [Budget(Money(Decimal(87), None))]),
        ("[визз](@airline_name) чи [лотівський](@airline_name)", build_candidates("W6", "LO")),
        ("[райанчиком](airline_name), [люфтганзівським](airline_name)", build_candidates("FR", "LH")),
        ("[іншою авіакомпанією](!airline_name)", [None]),
        ("в [Чампіно](@toloc.airport_name) чи в [Хітроу](@toloc.airport_name)", build_candidates("CIA", "LHR")),
        ("в [Сіті](@toloc.airport_name)", [EntityCandidates(("LCY", "BHD"))]),
        ("з [Відня](fromloc.city_name) або [Праги](fromloc.city_name)", build_candidates("VIE", "PRG")),
        ("в [Лондон](toloc.city_name) [Лутон](toloc.airport_name)", build_candidates("LTN")),
        ("[стамб](fromloc.city_name) [бцн](toloc.city_name)", build_candidates("IST", "BCN")),
        ("пересадка [до 3 годин](layover)", [180]),
        ("[коротка пересадка](layover)", [120]),
        ("[година 30 хв](layover)", [90]),
        ("ціни у [злотих](currency)", ["PLN"]),
        ("ціни в [KZT](currency)", ["KZT"]),
        ("[туди](leg) й [назад](leg)", [0, 1]),
        ("рейс [W6 1207](@flight_number) чи [5F321](@flight_number)", [1207, 321]),
        ("бронь [ab3k9x](#booking_code)", ["AB3K9X"]),
        ("у [третього](#passenger), в [сестри](#passenger) і в [сина](#passenger)", [3, "f", "m"]),
        ("[0500000001](phone), [123](phone)", ["+380500000001", None]),
        ("[Olena@Example.com](email) [5 lypnia 1980](birth_date)", ["Olena@example.com", date(1980, 7, 5)]),
        ("[one day later](depart_date.shift)", [Shift(1)]),
        ("після [посту](depart_date.period)", [None]),
        ("[4](party.total)", [Numbers((4,))]),
        ("[4](@offer)", [4]),
    ],
)
def test_spans_resolve_to_values(annotated, expected):
    assert resolve_values(annotated) == expected


@pytest.mark.parametrize(
    ("annotated", "expected"),
    [("з [валізою](baggage)", True), ("без [багажу](!baggage)", False), ("лише [ручна поклажа](baggage)", False)],
)
def test_baggage_negation_is_folded_into_the_value(annotated, expected):
    (mention,) = build_gold_frame(annotated).mentions
    assert (mention.value, mention.polarity) == (expected, Polarity.AFFIRMED)


@pytest.mark.parametrize(
    ("label", "slot"), [("surname", Slot.NAME), ("offer", Slot.OFFER), ("baggage", Slot.BAGGAGE), ("phone", Slot.PHONE)]
)
def test_a_cleared_span_names_its_slot(label, slot):
    (mention,) = build_gold_frame(f"виправ [це](~{label})").mentions
    assert (mention.slot, mention.value, mention.polarity) == (slot, None, Polarity.CLEARED)


@pytest.mark.parametrize(
    ("annotated", "act", "expected"),
    [
        ("забронюйте його", "book", [OfferRank.SAME]),
        ("давай той самий", "choose", [OfferRank.SAME]),
        ("сколько он летит", "ask_duration", [OfferRank.SAME]),
        ("а в них є валіза?", "ask_baggage", [OfferRank.ALL]),
        ("скасуйте обидві", "cancel_hold", [OfferRank.ALL]),
        ("його немає вдома", "remark", []),
        ("той, що зручніший", "choose", []),
        ("той, що під ним", "choose", []),
        ("цей [другий](@offer)", "choose", [2]),
        ("це ціна на всіх?", "ask_price", []),
        ("це за обидва боки?", "ask_price", []),
        ("рейс змініть, день той самий", "change_booking", []),
    ],
)
def test_pronouns_refer_to_offers(annotated, act, expected):
    assert resolve_values(annotated, act) == expected


@pytest.mark.parametrize(
    ("annotated", "expected"),
    [
        ("[усі дорослі](party.adults)", People(all_adults=True)),
        ("[всі троє дорослі](party.adults)", People(adults=3)),
        ("[без одного](party.added)", People(added_adults=-1)),
        ("[двоє](party.added) не полетять", People(added_adults=-2)),
        ("впишіть [двох](party.added)", People(added_adults=2)),
        ("ще [фельдшер](party.added)", People(added_adults=1)),
        ("додай [малого](party.added)", People(added_children=1)),
        ("з [аспірантами](party.companions)", People(uncounted=True)),
        ("[3](party.age) і двоє по [7](party.age)", People(ages=(3, 7, 7))),
    ],
)
def test_party_changes(annotated, expected):
    assert resolve_values(annotated) == [expected]


@pytest.mark.parametrize(
    ("annotated", "amount", "currency"),
    [
        ("до [8,5 тисяч гривень](fare_amount)", 8500, "UAH"),
        ("до 8,[5 тисяч гривень](fare_amount)", 8500, "UAH"),
        ("до [450 BYN](fare_amount)", 450, "BYN"),
        ("до [2310](fare_amount) CZK", 2310, "CZK"),
        ("бюджет [2310](flight_number) [CZK](toloc.airport_code)", 2310, "CZK"),
        ("до [900 білоруських рублів](fare_amount)", 900, "BYN"),
        ("за [три чотириста](@fare_amount)", 3400, None),
    ],
)
def test_amounts_and_currencies(annotated, amount, currency):
    assert resolve_values(annotated) == [Budget(Money(Decimal(amount), currency))]


DAY, MONTH = "(depart_date.day_number)", "(depart_date.month_name)"
FROM, TO = "(fromloc.city_name)", "(toloc.city_name)"


@pytest.mark.parametrize(
    ("annotated", "expected"),
    [
        (f"[18]{DAY} [чи](or) [12]{DAY} [травня]{MONTH}", ["05-18", "05-12"]),
        (f"[10]{DAY}, [12]{DAY} [або](or) [16]{DAY} [червня]{MONTH}", ["06-10", "06-12", "06-16"]),
        (f"[30]{DAY} [квітня]{MONTH} чи [2-го]{DAY}", ["04-30", "05-02"]),
        (f"порівняй [6]{DAY} і [13]{DAY} [липня]{MONTH}", ["07-06", "07-13"]),
        (f"між [6]{DAY} і [13]{DAY} [липня]{MONTH}", []),
        (f"[6]{DAY} [липня]{MONTH}", []),
    ],
)
def test_date_alternatives(annotated, expected):
    (phrase,) = resolve_values(annotated)
    assert [f"{days.first:%m-%d}" for days in phrase.resolve_alternatives(TODAY)] == expected


@pytest.mark.parametrize(
    ("annotated", "expected"),
    [
        (f"[пʼятий](depart_date.date_relative) [понеділок](depart_date.day_name) [березня]{MONTH}", date(2027, 3, 29)),
        (f"[9]{DAY} [авг]{MONTH}", date(2027, 8, 9)),
        ("на [9 сент](party.total)", date(2027, 9, 9)),
        ("[next](depart_date.date_relative) [Friday](depart_date.day_name)", date(2027, 3, 19)),
    ],
)
def test_single_dates(annotated, expected):
    (phrase,) = resolve_values(annotated)
    assert phrase.resolve_departure(TODAY) == DateRange(expected, expected)


def format_legs(frame):
    def format_value(value):
        return (
            value.options[0] if isinstance(value, EntityCandidates) else f"{value.resolve_departure(TODAY).first:%m-%d}"
        )

    return " ".join(f"{m.leg_index}:{m.slot}={format_value(m.value)}" for m in frame.mentions)


@pytest.mark.parametrize(
    ("annotated", "act", "expected"),
    [
        (
            f"до [Афін]{TO} [3]{DAY} [липня]{MONTH}, а назад із [Салонік]{FROM} [9-го](return_date.day_number)",
            "multi_city",
            "0:destination=ATH 0:date=07-03 1:origin=SKG 1:date=07-09",
        ),
        (
            f"[Осло]{TO} [29-го]{DAY}, потім [Рига]{TO} [2]{DAY} [червня]{MONTH}",
            "inform",
            "0:destination=OSL 0:date=05-29 1:destination=RIX 1:date=06-02",
        ),
        (f"прилетіти в [Порту]{TO}, а вилетіти з [Фару]{FROM}", "multi_city", "0:destination=OPO 1:origin=FAO"),
    ],
)
def test_multi_city_requests_are_split_into_legs(annotated, act, expected):
    frame = build_gold_frame(annotated, act)
    assert (frame.acts, format_legs(frame)) == ((Act.MULTI_CITY,), expected)


def test_a_mirrored_pair_of_legs_is_a_round_trip():
    frame = build_gold_frame(
        f"[Рига]{FROM} [Осло]{TO} [4]{DAY} [травня]{MONTH}, [Осло]{FROM} [Рига]{TO} [8]{DAY} [травня]{MONTH}", "inform"
    )
    assert frame.acts == (Act.INFORM,)
    assert format_legs(frame) == "0:origin=RIX 0:destination=OSL 0:date=05-04 0:return_date=05-08"


def test_alternatives_are_not_legs():
    frame = build_gold_frame(f"в [Осло]{TO} [4-го]{DAY} або в [Ригу]{TO} [8-го]{DAY}", "inform")
    assert frame.acts == (Act.INFORM,)
    assert {mention.leg_index for mention in frame.mentions} == {0}
