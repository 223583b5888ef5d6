import json
import logging

from data_pipeline import DataSettings
from data_pipeline.corpora import own_data


def test_a_run_says_how_many_rows_turns_and_calls_it_left_out(tmp_path, caplog):
    def chat(tea, *more):
        call = {"name": "brew", "arguments": {"tea": tea}}
        asked = {"role": "user", "content": f"brew {tea}"}
        return {"messages": [asked, {"role": "assistant", "tool_calls": [call]}, *more]}

    log = {"role": "assistant", "tool_calls": [{"name": "log", "arguments": {"id": 7}}]}
    rows = [
        chat("mint", {"role": "user", "content": "thanks"}),
        chat("sage", {"role": "tool"}, log, log),
        chat("chai"),
        {"messages": []},
    ]
    path = tmp_path / "chats.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    with caplog.at_level(logging.INFO):
        own_data.OWN_DATA.read(DataSettings(path=str(path), split="question", skip_bad_rows=True))
    assert "(JSON: a chat). Left out 1 row, 1 turn and 2 calls" in caplog.text
    assert f"1 turn left out where no assistant answers, first at {path}, line 1" in caplog.text


def test_the_synonyms_of_train_apply_to_every_side_and_are_in_the_contents(tmp_path):
    start = "nlu:\n- intent: go\n  examples: |\n"
    lines = ["to [NYC](city:New York)", "to [Oslo](city)", "see [Rio](city)"]
    (tmp_path / "train.yml").write_text(start + "".join(f"    - {line}\n" for line in lines))
    (tmp_path / "test.yml").write_text(start + "    - visit [nyc](city)\n")
    contents = own_data.OWN_DATA.read(DataSettings(path=str(tmp_path)))
    assert contents.synonyms == {"nyc": "New York"}
    assert "New York" in contents.splits["test"][0].meaning
