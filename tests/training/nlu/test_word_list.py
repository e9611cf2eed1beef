from training.nlu.example import Example, SpanAnnotation
from training.nlu.word_list import derive_word_list


def test_the_word_list_has_corpus_words_and_gazetteer_names_but_no_mistypings():
    examples = [
        Example("мандрівка доГрабовця, мандрівка", "flight", (SpanAnnotation(12, 20, "toloc.city_name"),)),
        Example("mandrivka", "flight"),
        Example("мандрівкааа зГрабовця мандрiвка", "flight"),
    ]
    rows = dict(line.split("\t", 1) for line in derive_word_list(examples).splitlines())
    assert (rows["мандрівка"], rows["грабовця"], rows["львова"]) == ("2\t0", "1\t1", "2\t1")
    assert not {"mandrivka", "мандрівкааа", "зграбовця", "дограбовця", "мандрiвка"} & rows.keys()
