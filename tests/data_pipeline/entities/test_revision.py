from data_pipeline import text
from data_pipeline.entities import Entry

TEXTS = ("my PIN is 4921", "the key is under the mat", "see you at the dock", "bring rope and tar")
NOTES = [
    (f"tell {who} that {note}", f"tell(to='{who}', text='{note}')")
    for who, note in zip(("Bo", "Al", "Jo", "Vi") * 3, sorted(TEXTS * 3), strict=True)
]
CREWS = [
    (f"where is {name}", f"SELECT port FROM crew WHERE name = '{name}'") for name in ("Bo", "Al")
]


def constants(linker, question):
    return {c for r in linker.readings(text.tokenize(question)) for c in r.constants.values()}


def test_an_exported_linker_has_no_free_text_and_still_finds_it(prepare):
    linker = prepare(NOTES).utterances.linker
    assert all(note in linker.to_json() for note in TEXTS)
    exported = linker.exported(has_database=False)
    assert [note for note in TEXTS if note.lower() in exported.to_json().lower()] == []
    assert "'my PIN is 4921'" in constants(exported, "tell Bo that my PIN is 4921")


def test_an_exported_linker_loses_cells_and_keeps_synonyms(prepare):
    cells = [Entry(name, name, "name") for name in ("Inês O'Dowd", "St. Agnes", "R2-D2", "Mills")]
    synonyms = [Entry("skipper", "Bo", "name"), Entry("Hush", "Zed Hush", "name")]
    linker = prepare(CREWS).utterances.linker.with_entries([*cells, *synonyms])
    assert "'Inês O''Dowd'" in constants(linker, "where is inês o'dowd")
    exported = linker.exported(has_database=True)
    assert [n for n in ("Dowd", "Agnes", "R2", "Mill") if n in exported.to_json()] == []
    assert "'Bo'" in constants(exported, "where is skipper")
    assert "'Zed Hush'" in constants(exported, "where is Hush")
