import pytest

COUNT = "SELECT COUNT(*) FROM sale WHERE {}".format
CREWS = "SELECT name FROM crew WHERE {}".format
PORTS = ("Oban", "Kesh", "Brin", "Tull")
QUERIES = [
    *((f"how many sales are over {n}", COUNT(f"total > {n}")) for n in (40, 300, 75, 12)),
    *((f"crews who sail from {port}", CREWS(f"port = '{port}'")) for port in PORTS),
]
MORE_QUERIES = [
    ("how many sales are under 60", COUNT("total < 60")),
    ("how many sales are not from Kesh", COUNT("port != 'Kesh'")),
]
CALLS = [
    *((f"pay {who} {n}", f"pay(to='{who}', sum={n})") for n, who in enumerate(("Bo", "Al"), 20)),
    *((f"tell {who} we are late", f"tell(to='{who}', text='we are late')") for who in ("Bo", "Al")),
    *((f"buy {item}", f"buy(item='{item}')") for item in ("tar", "rope", "oars", "nets", "ink")),
    ("don't let me forget tea", "buy(item='tea')"),
    ("paint it red", "paint(colour='red')"),
    ("paint it", "paint()"),
]


@pytest.fixture(scope="module")
def of_queries(objector):
    return objector(QUERIES)


@pytest.fixture(scope="module")
def of_calls(objector):
    return objector(CALLS)


@pytest.mark.parametrize("rows", [QUERIES + MORE_QUERIES, CALLS])
def test_every_training_pair_accounts_for_its_own_words(objector, rows):
    objections = objector(rows)
    assert [objections(*row) for row in rows] == [""] * len(rows)


@pytest.mark.parametrize(
    ("question", "meaning", "reason"),
    [
        ("how many sales are under 100", COUNT("total > 100"), '"under", which compares'),
        ("how many sales are not over 100", COUNT("total > 100"), '"not", which negates'),
        ("crews who don't sail from Oban", CREWS("port = 'Oban'"), '"don\'t", which negates'),
        ("crews who dont sail from Oban", CREWS("port = 'Oban'"), '"dont", which negates'),
        ("how many crews sail from Oban", CREWS("port = 'Oban'"), '"how many", which counts'),
        ("the oldest crews from Oban", CREWS("port = 'Oban'"), '"oldest", which compares'),
        ("how many sales are over two dozen", COUNT("total > 2"), '"two dozen", which gives'),
        ("crews who sail from Oban tomorrow", CREWS("port = 'Oban'"), '"tomorrow", which gives'),
        ("crews who sail from Oban or kesh", CREWS("port = 'Oban'"), '"kesh", which gives'),
        ("crews who sail from Oban to Vik", CREWS("port = 'Oban'"), '"Vik", which gives'),
    ],
)
def test_a_word_that_the_meaning_ignores_is_named(of_queries, question, meaning, reason):
    assert reason in of_queries(question, meaning)


def test_capitals_do_not_make_known_words_into_names(of_queries):
    assert of_queries("Crews Who Sail From Oban", CREWS("port = 'Oban'")) == ""


def test_one_pair_teaches_a_word_for_other_queries_but_only_with_its_sign(objector):
    objections = objector([*QUERIES, *MORE_QUERIES, ("crews not at Tull", CREWS("port != 'Tull'"))])
    assert objections("how many sales are under 100", COUNT("total < 100")) == ""
    assert objections("crews who don't sail from Oban", CREWS("port != 'Oban'")) == ""
    assert '"under"' in objections("how many sales are under 100", COUNT("total > 100"))
    assert '"not"' in objections("how many sales are not over 100", COUNT("total > 100"))


def test_any_word_may_stand_inside_a_copied_value(of_calls):
    text = "do not pay more than 5 tomorrow"
    assert of_calls(f"tell Bo {text}", f"tell(to='Bo', text='{text}')") == ""
    assert '"not"' in of_calls("do not tell Bo hello", "tell(to='Bo', text='hello')")


def test_a_negation_in_an_idiom_does_not_excuse_a_real_one(of_calls):
    assert of_calls("don't let me forget soap", "buy(item='soap')") == ""
    assert "negates" in of_calls("don't buy soap", "buy(item='soap')")


def test_a_word_that_training_has_only_as_a_value_must_be_used(of_calls):
    assert '"red"' in of_calls("paint it red", "paint()")


def test_a_word_that_always_asks_for_one_call_is_not_ignored(objector):
    rows = [(f"wake me at {hour}", f"alarm(hour={hour})") for hour in range(1, 12)]
    objections = objector([*rows, *CALLS])
    assert '"wake"' in objections("wake me and buy tea", "buy(item='tea')")


def test_a_date_and_a_time_may_stand_side_by_side(objector):
    book = "book(day='{}', time='{}')".format
    objections = objector([("at 9 am book 3 May 2031", book("2031-05-03", "09:00"))])
    assert objections("book 12 March 2032 at 4 pm", book("2032-03-12", "16:00")) == ""


def test_a_question_about_state_is_no_order(of_calls):
    assert '"is", which asks whether' in of_calls("is it red", "paint(colour='red')")


def test_brackets_do_not_account_for_a_word_by_repeating_it(objector):
    objections = objector([(f"ring {n}", f"[IN:RING ring [SL:WHO {n} ] ]") for n in ("Bo", "Al")])
    assert objections("ring Jo", "[IN:RING ring [SL:WHO Jo ] ]") == ""
    assert '"never"' in objections("never ring Jo", "[IN:RING never ring [SL:WHO Jo ] ]")
