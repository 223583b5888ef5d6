import pytest

from data_pipeline import InputError

RESULT = {"role": "tool", "content": "ok"}


def user(text):
    return {"role": "user", "content": text}


def says(text, **fields):
    return {"role": "assistant", "content": text, **fields}


def pay(to, amount):
    return {"name": "pay", "arguments": {"to": to, "amount": amount}}


def pays(to, amount, **fields):
    return says(None, tool_calls=[pay(to, amount)], **fields)


CONFIRMED = [user("pay Ana 50"), says("Shall I send it?"), user("yes"), pays("Ana", 50)]
ANA = [user("pay Ana fifty"), pays("Ana", 50), RESULT]
ANA_PAIR = ("pay Ana fifty", pay("Ana", 50))


@pytest.mark.parametrize(
    ("messages", "pairs", "rows_turns_calls"),
    [
        pytest.param(CONFIRMED, [], (1, 2, 0), id="yes after a question"),
        pytest.param(
            [says("Pay Ana 50?"), user("yes"), pays("Ana", 50)], [], (1, 1, 0), id="offer"
        ),
        pytest.param([says("Hello!"), *ANA], [ANA_PAIR], (0, 0, 0), id="greeting"),
        pytest.param(
            [*ANA, says("Done."), user("pay Bo $5"), pays("Bo", 5.0)],
            [ANA_PAIR, ("pay Bo $5", pay("Bo", 5))],
            (0, 0, 0),
            id="a later request",
        ),
        pytest.param([*ANA, user("Bo too"), pays("Bo", 50)], [ANA_PAIR], (0, 1, 0), id="ellipsis"),
        pytest.param([*ANA, user("thanks"), says("Bye.")], [ANA_PAIR], (0, 1, 0), id="later prose"),
        pytest.param([*ANA, user("pay Bo 5")], [ANA_PAIR], (0, 1, 0), id="no answer"),
        pytest.param(
            [user("pay Bo 5"), pays("Bo", 9, weight=0), user("pay Cy 2"), pays("Cy", 2, weight=1)],
            [("pay Cy 2", pay("Cy", 2))],
            (0, 1, 0),
            id="weight 0",
        ),
        pytest.param(
            [user("pay Cy"), user("20 euros"), pays("Cy", 20)],
            [("pay Cy 20 euros", pay("Cy", 20))],
            (0, 0, 0),
            id="a request in two messages",
        ),
        pytest.param(
            [user("pay Bo and Cy 5"), pays("Bo", 5), RESULT, pays("Cy", 5)],
            [("pay Bo and Cy 5", [pay("Bo", 5), pay("Cy", 5)])],
            (0, 0, 0),
            id="calls one after another",
        ),
        pytest.param([*ANA, pays("bank", 1)], [ANA_PAIR], (0, 0, 1), id="a call on a result"),
    ],
)
def test_a_turn_is_a_pair_if_it_stands_alone_and_is_counted_if_not(
    read_rows, as_data, messages, pairs, rows_turns_calls
):
    file = read_rows({"messages": ANA}, {"messages": messages})
    assert as_data(file)[1:] == pairs
    assert tuple(file.left_out.values()) == rows_turns_calls


def test_a_file_whose_turns_are_all_left_out_says_why(read_rows):
    with pytest.raises(InputError, match=r"has no pairs.*1 turn left out where it follows"):
        read_rows({"messages": CONFIRMED})
