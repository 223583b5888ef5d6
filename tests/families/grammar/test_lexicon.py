from semtag_jax.families.grammar.lexicon import Lexicon
from semtag_jax.families.grammar.rules import Alphabet, Production


def test_a_phrase_that_is_said_twice_gets_one_stand_in_and_unfolds_again():
    pair = Production("fnytoxny", "(O,Y,Y)")
    folded = Lexicon({"n": "Y", "y": "Y", "o": "O", "x": "X"}).fold(pair)
    assert folded.pair == Production("fAtBxA", "(B,A,A)")  # The pair lacks the token of x.
    assert folded.entries == (Production("ny", "Y"), Production("o", "O"))
    assert folded.unfolded(folded.pair) == pair


def test_a_numeral_that_a_word_also_stands_for_is_not_folded():
    texts = [("wait 2", "pause 2"), ("wait 7", "pause 7"), ("hop twice", "repeat 2 hop")]
    alphabet = Alphabet.of(side.split() for pair in texts for side in pair)
    pairs = [alphabet.pair(words.split(), tokens.split()) for words, tokens in texts]
    assert alphabet.decode("".join(Lexicon.of_numerals(alphabet, pairs).tokens)) == ("7",)
