import itertools
import json

import pytest

from data_pipeline.entities import Entry, Linker, learn_linker
from data_pipeline.formalisms import detect
from data_pipeline.text import tokenize

PORTS = ["oban", "hull", "port ellen", "wick", "dover"]


def learn(rows, entries=(), **options):
    formalism = detect([meaning for _, meaning in rows])
    pairs = [(tokenize(utterance), formalism.parse(meaning)) for utterance, meaning in rows]
    return learn_linker(pairs, formalism, entries, **options)


def link(linker, text):
    reading = linker.readings(tokenize(text))[0]
    return " ".join(reading.words), list(reading.constants.values())


def ferries(*extras):
    """Returns a pair for each port and each (more words, predicate, constant)."""
    return [
        (
            f"ferries to {port} {words}",
            f"( lambda $0 e ( and ( to $0 {port.replace(' ', '_')}:_po ) "
            + (f"( {predicate} $0 {constant} ) ) )" if constant else f"( {predicate} $0 ) ) )"),
        )
        for port, (words, predicate, constant) in itertools.product(PORTS, extras)
    ]


PLAIN = ("please", "ferry", "")


def test_a_phrase_unlike_its_constant_is_learned_from_co_occurrence():
    linker = learn(
        ferries(PLAIN, ("on blue star", "line", "bx:_li"), ("on seagull", "line", "gq:_li"))
    )
    assert link(linker, "Blue Star ferries to Hull") == (
        "li0 ferries to po0",
        ["bx:_li", "hull:_po"],
    )


def test_part_of_a_name_is_learned_from_one_pair():
    linker = learn([*ferries(PLAIN), ("ferries near skye", "( near skye_uk:_is )")])
    assert link(linker, "ferries near Skye") == ("ferries near is0", ["skye_uk:_is"])


def test_training_decides_which_rule_serves_which_kind():
    linker = learn(
        ferries(
            ("after 9 am", "after", "900:_ti"),
            ("after 4:15 pm", "after", "1615:_ti"),
            ("on day three", "day", "3:_dn"),
            ("on day 14", "day", "14:_dn"),
        )
    )
    assert link(linker, "ferries on day twenty-two after 5 pm") == (
        "ferries on day dn0 after ti0",
        ["22:_dn", "1700:_ti"],
    )


def test_a_listed_phrase_that_is_usually_a_plain_word_is_linked_only_in_context():
    rows = ferries(("in may", "month", "may:_mn"), ("in june", "month", "june:_mn"))
    rows += [(f"may i see {utterance}", meaning) for utterance, meaning in ferries(PLAIN)]
    assert link(learn(rows), "may I see ferries in May")[0] == "may I see ferries in mn0"


@pytest.mark.parametrize("constant", ["st_ives:po", "st_ives:_po", "st_ives"])
def test_a_listed_constant_comes_out_in_the_training_notation(constant):
    linker = learn(ferries(PLAIN), [Entry("the bay", constant)])
    assert link(linker, "ferries to the bay") == ("ferries to po0", ["st_ives:_po"])


def test_entries_of_a_kind_that_training_lacks_are_left_out_with_a_warning(caplog):
    linker = learn(ferries(PLAIN), [Entry("cod", "cod:fish")])
    assert "fish" not in linker.to_json()
    assert "1 of 1 lexicon or database entries are left out" in caplog.text


def test_a_new_name_is_guessed_where_training_has_rare_ones():
    rare = ["ayr", "leith", "troon", "uig", "largs", "fort augustus"]
    rows = [(f"ferries to {name}", f"( to {name.replace(' ', '_')}:_po )") for name in rare]
    assert link(learn(rows), "ferries to Port Askaig") == ("ferries to po0", ["port_askaig:_po"])


def test_a_database_value_is_quoted_as_sql_needs():
    rows = [
        (f"how old is {name}", f"SELECT age FROM crew WHERE surname = '{name}'")
        for name in ("Ito", "Diaz", "Ito", "Diaz")
    ]
    linker = learn(rows, [Entry("O'Brien", "O'Brien", "Surname")])
    assert link(linker, "how old is o'brien?") == ("how old is surname0 ?", ["'O''Brien'"])


def test_a_quoted_string_keeps_its_case_and_punctuation():
    rows = [
        (f'who wrote "{title}"', f"SELECT author FROM book WHERE title = '{title}'")
        for title in ("dust", "salt and tar")
    ]
    assert link(learn(rows), 'who wrote "Tar, Pitch"') == ("who wrote title0", ["'Tar, Pitch'"])


def test_terms_with_several_words_are_linked():
    rows = [(f"where is {port}", f"answer(place(portid('{port}')))") for port in PORTS * 2]
    assert link(learn(rows), "Where is Port Ellen?")[1] == ["'port ellen'"]


def test_a_script_without_spaces_is_linked():
    names = {"北港": "north:po", "南湾": "south:po", "东岛": "east:po"}
    frames = ["去{}的船", "{}在哪里", "我想去{}"]
    rows = [(f.format(name), f"( to {c} )") for f in frames for name, c in names.items()]
    assert link(learn(rows), "南湾的船") == ("po0 的 船", ["south:po"])


def test_a_frequent_kind_with_one_constant_is_left_to_the_parser_unless_named():
    rows = ferries(("in britain", "in", "britain:_co"), ("within britain", "in", "britain:_co"))
    assert set(learn(rows).prefixes) == {"po"}
    assert set(learn(rows, kinds=["co"]).prefixes) == {"co"}


def test_markers_never_collide_with_training_words():
    linker = learn(ferries(("by gate po1", "gate", "")))
    assert link(linker, "ferries to hull by gate po1")[0] == "ferries to po_0 by gate po1"


def test_no_pairs_give_a_linker_that_links_nothing():
    assert link(learn_linker([], detect(["( f a )"])), "to Hull at 5") == ("to Hull at 5", [])


def test_the_word_behind_an_unspoken_number_stays_a_word():
    rows = 3 * [
        ("the oldest sailor", "SELECT name FROM crew ORDER BY age DESC LIMIT 1"),
        ("the big crews", "SELECT ship FROM crew WHERE size > 20"),
    ]
    assert link(learn(rows), "the oldest sailor") == ("the oldest sailor", [])


def test_names_that_differ_in_a_final_sign_each_link_whole():
    grades = ["B", "B+", "B-"]
    linker = learn([(f"graded {g}", f"SELECT id FROM pupil WHERE grade = '{g}'") for g in grades])
    for grade in grades:
        assert link(linker, f"graded {grade}") == ("graded grade0", [f"'{grade}'"])
        assert linker.readings(tokenize(f"graded {grade}"))[0].log_prior > -0.2


BOOKS = [
    (f"books by {name} please", f"SELECT title FROM book WHERE writer = '{name}'")
    for name in ("Ila Voss", "Rui Tamm", "Odo Brandt", "Eka Lund")
]


@pytest.mark.parametrize(
    "name",
    ["Smith-Jones", "Jean-Luc Picard", "Ban Ki-moon", "Ana Maria Costa Lima", "Anna van der Berg"],
)
def test_a_new_name_links_whole_whatever_its_length_and_hyphens(name):
    linker = Linker.from_json(learn(BOOKS).to_json())
    assert link(linker, f"books by {name} please") == ("books by writer0 please", [f"'{name}'"])


def test_a_linker_saved_with_no_reader_or_pointer_gets_the_default_ones():
    saved = json.loads(learn(BOOKS).to_json())
    del saved["reader"], saved["pointer"]
    assert link(Linker.from_json(json.dumps(saved)), "books by Smith-Jones")[1] == ["'Smith-Jones'"]
