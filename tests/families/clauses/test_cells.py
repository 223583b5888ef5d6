from data_pipeline import text
from semtag_jax.families.clauses import cells
from semtag_jax.families.clauses.schema import DatabaseSchema


def test_a_column_too_large_for_near_spellings_still_finds_whole_cells(ferries, monkeypatch):
    monkeypatch.setattr(cells, "MOST_SPELLED_TEXTS", 3)
    path = str(ferries.path)
    index = cells.CellIndex.read(path, DatabaseSchema.read(path), {})
    (match,) = index.whole(text.pieces("is otters pride late"))
    assert (match.span, match.cells) == ((1, 3), {"ferries.name": ("Otter's Pride",)})
    assert not index.whole(text.pieces("is oters pride late"))
