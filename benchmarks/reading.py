"""Times reading, checking and splitting 10,000 and 100,000 synthetic pairs.

python benchmarks/reading.py [--record=FILE]
"""

import functools
import pathlib
import sys
import tempfile

sys.path.insert(0, str(pathlib.Path(__file__).parents[1]))

from benchmarks import recording
from data_pipeline import DataSettings
from data_pipeline.corpora import demo, own_data

SMALL, LARGE = 10_000, 100_000


def main() -> None:
    options = recording.arguments(__doc__).parse_args()
    lines = [f"{pair.utterance}\t{pair.meaning}\n" for pair in demo.generate(LARGE)]
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "pairs.tsv")
        settings = DataSettings(path=str(path), split="query")
        for count in (SMALL, LARGE):
            path.write_text("".join(lines[:count]))
            seconds[count] = recording.seconds(functools.partial(own_data.OWN_DATA.read, settings))
    recording.finish(options, {"seconds": seconds, "ratio": seconds[LARGE] / seconds[SMALL]}, {})


if __name__ == "__main__":
    main()
