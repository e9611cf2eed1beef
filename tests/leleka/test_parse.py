import json
import subprocess
import sys

PARSE = [sys.executable, "-c", "from leleka.main import main; main()", "parse"]


def test_each_line_is_answered_before_the_next_is_sent():
    with subprocess.Popen(PARSE, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:

        def parse_line(text):
            print(text, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        request = parse_line("🙂 рейси з Кракова до Рима")
        assert request["intent"]["name"] == "flight"
        assert [(entity["entity"], entity["start"], entity["end"]) for entity in request["entities"]] == [
            ("fromloc.city_name", 10, 17),
            ("toloc.city_name", 21, 25),
        ]
        assert parse_line(" ")["intent"] == {"name": None, "confidence": 0.0}
        assert parse_line("дякую")["intent"]["name"] == "thank"
    assert process.returncode == 0


def test_a_bad_line_gets_an_error_line_and_the_rest_are_read(tmp_path):
    file = tmp_path / "texts.txt"
    file.write_bytes("\ufeffтак\r\n".encode() + b"a" * 5000 + b"\n\xff\n" + "ні".encode())
    result = subprocess.run([*PARSE, file], capture_output=True, encoding="utf-8")
    assert [json.loads(line).get("text") for line in result.stdout.splitlines()] == ["так", None, None, "ні"]
    assert (result.returncode, result.stderr) == (1, "leleka: line 2: the text is longer than 4096 characters\n")


def test_any_line_ending_splits_lines():
    result = subprocess.run(PARSE, input="так\rні\r\nдякую\n\rбувай\r".encode(), capture_output=True, check=True)
    assert [json.loads(line)["text"] for line in result.stdout.splitlines()] == ["так", "ні", "дякую", "", "бувай"]


def test_parsing_imports_no_training_library():
    result = subprocess.run([sys.executable, "-X", "importtime", *PARSE[1:]], input=b"rome\n", capture_output=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.decode().splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"torch", "transformers", "tokenizers"}
