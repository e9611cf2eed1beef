import pytest
from dialogue_client import REQUEST, open_dialogue
from tiny_graph import import_table
from tiny_qa import train_tiny

from bot.assistant import Assistant
from bot.dialogue.quiz import parse_question
from bot.settings import Settings
from export.qa_bundle import export_bundle


@pytest.mark.parametrize(
    "message",
    [
        "/ask Де живе риба? річка, ліс, шафа",
        "/ask Де живе риба? річка, ліс чи шафа?",
        "/ask  Де живе риба?річка; ліс; шафа;",
        "/ask Де живе риба?\nрічка, ліс, шафа",
        "/ask\nДе живе риба?\n\n1. річка\nб) ліс\n- шафа",
    ],
)
def test_choices_are_read_however_they_are_listed(message):
    question = parse_question(message)
    assert (question.text, question.choices) == ("Де живе риба?", ("річка", "ліс", "шафа"))


async def test_without_a_graph_the_bot_does_not_offer_it(assistant, dialogue):
    assert "ask" not in assistant.commands
    assert "/ask" not in await dialogue.send_text("/help")
    assert "Такої команди немає" in await dialogue.send_text("/ask Де живе риба? річка, ліс")


async def test_with_no_model_the_graph_answers_or_abstains(tmp_path):
    import_table(tmp_path)
    settings = Settings(home=tmp_path)
    async with open_dialogue(Assistant.from_settings(settings), settings) as dialogue:
        reply = await dialogue.send_text("/ask Де живе риба? шафа, річка")
        assert reply.startswith("Відповідь лише за графом знань, без навченої моделі: річка.")
        assert (await dialogue.send_text("/ask Де живе кіт? шафа, річка")).startswith("Не знаю")


async def test_a_question_is_answered_and_the_trip_is_left_alone(tmp_path):
    export_bundle(*train_tiny(tmp_path), tmp_path / "bundle")
    settings = Settings(home=tmp_path, qa_model=tmp_path / "bundle")
    assistant = Assistant.from_settings(settings)
    assert "ask" in assistant.commands
    async with open_dialogue(assistant, settings) as dialogue:
        assert "/ask" in await dialogue.send_text("/help")
        await dialogue.send_text(REQUEST)
        before = dialogue.trip, dialogue.asks
        assert dialogue.trip["origin"] == "WAW"

        answer, *facts = (await dialogue.send_text("/ask Де шукати рибу? у Римі, у річці")).splitlines()
        assert answer.startswith("Найімовірніша відповідь: у річці (упевненість ")
        assert facts == ["Факти з ConceptNet:", "• Річка — це місце, де буває риба."]
        assert "не знайшлося" in await dialogue.send_text("/ask Куди завтра? до Рима, до Парижа")
        for incomplete in ("/ask", "/ask Де живе риба?", "/ask річка, ліс"):
            assert "від 2 до 10" in await dialogue.send_text(incomplete)
        assert (dialogue.trip, dialogue.asks) == before
