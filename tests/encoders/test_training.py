import shutil

import numpy as np

from semtag_jax import Parser, config, experiment
from semtag_jax.encoders.encoder import Pretrained
from semtag_jax.runs.folder import RunFolder


def test_a_run_tunes_the_top_layer_slowly_and_needs_its_source_no_more(tiny_bert, tmp_path):
    source = shutil.copytree(tiny_bert, tmp_path / "model")
    keys = {"parser.pretrained": str(source), "finetune.pretrained_layers": "1"}
    settings = config.load("demo:roberta,base,smoke", {**keys, "data.loader": "resident"})
    experiment.run(settings, tmp_path / "run")
    shutil.rmtree(source)

    folder = RunFolder(tmp_path / "run")
    before, after = (folder.weights(stage)["params"] for stage in ("parser", "finetune"))
    assert "pretrained" not in before
    (tuned,) = after["pretrained"].values()
    top = Pretrained.load(folder.path / "pretrained").layers[-1]
    moved = np.abs(tuned["expand"]["kernel"] - top["expand"]["kernel"]).max()
    assert 0 < 3 * moved < np.abs(after["tokens"] - before["tokens"]).max() < 0.01

    records = folder.read("predictions/test.jsonl")
    parser = Parser.load(folder.path).with_settings({"decode.min_confidence": 0})
    parses = parser.parse([record["utterance"] for record in records])
    assert [parse.score for parse in parses] == [record["score"] for record in records]
