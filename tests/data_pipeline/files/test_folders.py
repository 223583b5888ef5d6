import pytest

from data_pipeline.errors import InputError
from data_pipeline.files.folders import locate


def names(sides):
    return {side: path.name for side, path in sides.items()}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("train.tsv valid.tsv test.tsv README.md .train.tsv", "train.tsv valid.tsv test.tsv"),
        ("a_train.csv A-Dev.csv test_a.csv latest.csv", "a_train.csv A-Dev.csv test_a.csv"),
        ("train.in train.out val.in val.out test.in test.out test.tag", "train.in val.in test.in"),
    ],
)
def test_a_folders_files_are_found_by_name(write, tmp_path, files, expected):
    for name in files.split():
        write("", name)
    sides = dict(zip(("train", "dev", "test"), expected.split(), strict=True))
    assert names(locate(tmp_path)) == sides


def test_one_file_is_train(write):
    assert names(locate(write("", "test.tsv"))) == {"train": "test.tsv"}


def test_every_test_file_gets_a_side_of_its_own(write):
    tests = [write("", name) for name in ("a.tsv", "test_long.tsv", "b.tsv", "b.csv")]
    sides = locate(train=write(""), test=tests)
    assert list(sides) == ["train", "test", "test_long", "test_b", "test_b_"]


def test_naming_a_file_settles_an_ambiguous_folder(write, tmp_path):
    write("", "train.tsv"), write("", "test.tsv")
    small = write("", "train_small.tsv")
    with pytest.raises(InputError, match=r"train\.tsv, train_small\.tsv\. Name one in data\.train"):
        locate(tmp_path)
    assert names(locate(tmp_path, train=small)) == {"train": small.name, "test": "test.tsv"}


def test_missing_or_conflicting_paths_are_explained(write, tmp_path):
    file = write("")
    for arguments, message in [
        ((), "No data is named"),
        ((tmp_path,), "has 'train' in its name"),
        ((tmp_path / "nowhere",), "nowhere does not exist"),
        ((file, file), "Set only one"),
    ]:
        with pytest.raises(InputError, match=message):
            locate(*arguments)
