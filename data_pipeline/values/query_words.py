"""The English words with which people ask a database to count, compare, rank and group.

A sense is what a phrase asks for, such as "count" or ">=". Every function takes lower-case words.
"""

import collections
import functools
import re
from collections.abc import Mapping, Sequence

from data_pipeline.values import cues


def _phrases(listing: str) -> frozenset[str]:
    return frozenset(" ".join(phrase.split()) for phrase in listing.split(",")) - {""}


_SENSES = {
    "count": """
        how many, number of, count, counts, tally, headcount, how often, common, frequent,
        frequently, often, busiest, no of, numbers of
    """,
    "sum": """
        sum, total, totals, add up, adds up, added up, combined, summed, cumulative
    """,
    "average": "average, averages, averaging, averaged, avg, mean",
    "highest": """
        highest, most, top, largest, biggest, greatest, best, maximum, max, longest, heaviest,
        priciest, dearest, costliest, slowest, tallest, widest, deepest, oldest, busiest, farthest,
        furthest, hottest, richest, strongest, peak, descending, decreasing, leading, highest first,
        largest first, biggest first, oldest first, high to low, highest to lowest, largest to
        smallest, most to least
    """,
    "lowest": """
        lowest, least, fewest, bottom, smallest, worst, minimum, min, shortest, lightest, cheapest,
        quickest, youngest, nearest, closest, coldest, poorest, weakest, quietest, lowest first,
        smallest first, cheapest first, ascending, increasing, alphabetical, alphabetically, low to
        high, lowest to highest, smallest to largest, least to most
    """,
    "latest": """
        latest, newest, most recent, most recently, youngest, newest to oldest, newest first, latest
        first, most recent first
    """,
    "earliest": """
        earliest, oldest, soonest, chronological, chronologically, oldest to newest, oldest first,
        earliest first
    """,
    "sorted": """
        sort, sorted, rank, ranked, ranking, order by, ordered by, in order, order of, alphabetical,
        alphabetically, chronological, chronologically, ascending, descending, highest first,
        largest first, biggest first, lowest first, smallest first, cheapest first, newest first,
        latest first, oldest first, earliest first, most recent first, high to low, highest to
        lowest, largest to smallest, most to least, low to high, lowest to highest, smallest to
        largest, least to most, newest to oldest, oldest to newest
    """,
    "distinct": "distinct, unique, different",
    "group": """
        per, each, for every, break, break down, broken down, breakdown, split, grouped, group by,
        distribution, distributed, spread
    """,
    ">": """
        >, more, over, above, greater, higher, larger, bigger, longer, heavier, taller, older,
        pricier, slower, better, exceed, exceeds, exceeded, exceeding, beyond, in excess of
    """,
    "<": """
        <, less, fewer, under, below, beneath, lower, smaller, shorter, lighter, cheaper, younger,
        quicker, worse
    """,
    ">=": """
        >=, at least, or more, or higher, or above, or greater, or over, or longer, or older, or
        better, and up, and above, and over
    """,
    "<=": """
        <=, at most, up to, or less, or fewer, or lower, or below, or under, or shorter, or younger,
        or worse, and under, and below
    """,
    "before": "before, prior to, earlier",
    "after": "after, later",
    "since": "since, on or after, or later, onwards, onward, starting, as of",
    "until": "until, till, up to, up until, on or before, or earlier",
    "not": """
        not, no, never, none, neither, nor, non, without, except, excluding, exclude, besides,
        outside, apart from, aside from, other than, leave out, leaving out, ignoring, anything but,
        all but, everything but, everyone but, nobody, no one, not counting
    """,
    "absent": """
        no, never, without, none, nobody, no one, missing, lack, lacks, lacking, yet to
    """,
    "null": """
        missing, blank, empty, null, unknown, unset, no, without, lack, lacks, lacking
    """,
    "contains": """
        contain, contains, containing, mention, mentions, mentioning, mentioned, include, includes,
        including, the word, the phrase, the text, appears, matching
    """,
    "starts": """
        start with, starts with, starting with, begin with, begins with, beginning with
    """,
    "ends": "end with, ends with, ending with, end in, ends in, ending in",
    "or": "or",
}
# These phrases often have the sense, and as often have none or another.
_WEAK_SENSES = {
    "count": "volume, popular, most, fewest, times",
    "sum": "how much, how many, overall, altogether, in all",
    "amount": "how much, how many, number of, count",
    "average": "typical, typically, usual",
    "highest": "first, fastest, rank, ranked, ranking, popular",
    "lowest": "fastest",
    "latest": "last, recent, recently, descending",
    "earliest": "first, next, ascending",
    "group": "by, across, every, compare",
    "sorted": "first",
    ">": "faster, after, later",
    "<": "faster, within, before, earlier",
    ">=": "since",
    "until": "by, through",
    "absent": "not",
    "null": "not, never, yet to",
    "present": "any, ever, some, have, has, had, with",
    "contains": "about, like",
}
# Words that tables and columns are named by, and the other words that are about such things.
_SUBJECTS = {
    "price cost fee fare amount": """
        expensive, cheap, cheaper, cheapest, pricey, pricier, priciest, dearest, costly, costliest,
        cost, price, charge, how much, worth, spend, spent, dollars, euros
    """,
    "salary wage pay": "earn, earner, paid, pay, salary, wage",
    "weight kg mass grams tons tonnes": (
        "heavy, heavier, heaviest, light, lighter, lightest, weigh"
    ),
    "length duration minutes hours days distance": (
        "long, longer, longest, short, shorter, shortest"
    ),
    "duration minutes seconds speed": """
        slow, slower, slowest, quick, quicker, quickest, fast, faster, fastest
    """,
    "duration seconds minutes hours": "time, seconds, minutes, hours, duration",
    "age birth born dob birthdate birthday year": """
        old, older, oldest, young, younger, youngest, aged
    """,
    "date year": "newest, latest, earliest, most recent, most recently, when, date",
    "height": "tall, taller, tallest",
    "distance km miles": "far, farthest, furthest, nearest, closest",
    "size capacity area": """
        big, bigger, biggest, large, larger, largest, small, smaller, smallest
    """,
    "temperature": "hot, hottest, cold, coldest, warm",
    "rating score stars grade": "best, worst, better, worse, rated, stars",
    "city country location address region town state": "where, located, based, live",
    "customer client account buyer": "customer, client, account, buyer",
    "employee staff worker people person": "employee, staff, worker, people, person",
    "product item": "product, item, goods, article",
    "quantity qty": "units",
    "language": "speak, spoken",
    "kind type category": "kind, type, sort, category",
    "name title": "called, named",
    "month": "monthly",
    "year": "yearly, annual, annually",
    "day": "daily",
    "week": "weekly",
}
# No query needs to account for these.
_FILLERS = _phrases("""
    a, an, the, my, our, your, their, its, his, her, this, that, these, those, i, me, we, us, you,
    they, them, it, he, she, him, there, here, and, but, also, then, as, of, in, on, at, to, for,
    from, by, with, into, onto, about, across, through, throughout, during, within, among, amongst,
    via, over, up, down, out, off, than, so, if, is, are, was, were, be, been, being, am, do, does,
    did, done, doing, have, has, had, having, can, could, would, will, should, may, might, shall,
    what, whats, which, who, whos, whom, whose, how, whether, all, any, every, each, some, both,
    either, ever, just, only, still, yet, already, currently, current, now, right now, so far, to
    date, at all, in all, altogether, overall, total, exactly, really, actually, very, please,
    kindly, thanks, thank, sorry, hi, hello, hey, ok, okay, quick, quickly, question, curious,
    wonder, wondering, want, wanted, need, like, know, see, look, let, lets, tell, show, give, list,
    find, get, gets, got, gotten, getting, fetch, pull, display, return, print, provide, bring,
    brings, brought, check, remind, help, name, calculate, compute, work out, figure, identify,
    make, makes, made, take, takes, took, taken, come, comes, came, coming, go, goes, went, gone,
    going, put, hold, holds, held, holding, belong, belongs, belonging, exist, exists, use, uses,
    used, using, run, runs, ran, sit, sits, sitting, work, works, worked, working, handle, handles,
    handled, receive, receives, received, generate, generates, generated, placed, filed, logged,
    recorded, listed, stored, marked, assigned, based, located, called, named, offer, offers,
    offered, carry, carries, happen, happened, occurred, send, sends, sent, keep, say, set, one,
    ones, thing, things, something, anything, everything, everyone, everybody, anyone, someone,
    somebody, item, items, member, members, record, records, row, rows, entry, entries, detail,
    details, info, information, data, database, system, on file, on record, value, values, level,
    levels, figures, field, line, letter, appears, different, various, along, alongside, together,
    next to, well, relate, relates, related, concern, concerns, concerning, regarding, involve,
    involves, involved, involving, associated, linked, cover, covers, covered, serve, serves,
    served, manage, managed, spend, spends, spent, wait, waits, waited, raise, raised, submit,
    submitted, created, added, own, owns, owned, given, seen, saw, sees, lasted, lasts, lasting,
    found, kept, existing, lifetime, all time, history, equal, equals, compare, typically, volume,
    where, first, times, dollars, euros, other, else
""")
# These stand between a word such as "contains" and the text that it is about.
QUOTING = _phrases("the word, the phrase, the text, the, letter")
# A value that is followed by one of these, and then by a column, is a part of that column's text.
INSIDE = re.compile(r" (?:appears |appearing |somewhere |anywhere )?in (?:the|their|its|his|her) ")
# The words that add one more thing to what is asked for.
ADDING = _phrases("and, along, alongside, together, well, plus, their")
# After the name of a column, these only go on naming it, as in "the phone number of".
AFTER_A_NAME = _phrases("number, numbers, number of, numbers of, address, addresses, code, amount")
# These end the reach of a negation, as in "no trips in May but some in June".
CONJUNCTIONS = _phrases("and, but, yet, while, whereas, though, although")
# Before a name, these add nothing to it.
TITLES = _phrases("mr, mrs, ms, miss, mx, dr, doctor, prof, professor")
# These ask for the date on which a row came to be, whatever its column is called.
ARRIVING = _phrases("new, add, added, create, created, get, got, gotten, came, received, made")
# These ask for the dates of the events that a row takes part in.
MEETING = _phrases("see, saw, seen, serve, served, work, worked, use, used, handle, handled")
# Unlike "larger" or "best", each of these compares by one quality and by no other.
OF_ONE_QUALITY = _phrases("""
    older, oldest, younger, youngest, heavier, heaviest, lighter, lightest, taller, tallest,
    hottest, coldest
""")
# These ask for an age, which a date is not.
ASKING_AGE = _phrases("old, young, age, ages")
# A thing's age counts from a date with such a name, and not from when it was hired or last seen.
ORIGINS = _phrases("""
    created, creation, opened, added, made, built, launch, founded, established, released,
    published, posted, issued
""")
# In "how old is Ana" and "the age of Ana", these give a quality to the name that follows.
ATTRIBUTING = _phrases("is, was, are, were, of")
# These only repeat the noun before them, as in "the cheapest deck item".
EMPTY_NOUNS = _phrases("item, items, one, ones, thing, things, member, members, record, records")
ARTICLES = _phrases("a, an, the, our, my")
# A noun after one of these is not what a question asks for, as in "for ships, the top speed".
PREPOSITIONS = _phrases("of, in, on, at, for, from, by, among, across, with")
# After a noun, these begin to say which of its rows are meant.
RESTRICTING = PREPOSITIONS | _phrases("""
    that, which, who, whose, where, is, are, has, have, ever, we
""")
# The words that ask for rows that stand for people, without naming their table.
ASKING_WHO = _phrases("who, whos, whom, whose")
# In "did we ship" and "has Ana shipped", a verb follows one of the first and then its subject.
AUXILIARIES = _phrases("do, does, did, has, have, had")
SUBJECTS = _phrases("i, we, you, they, he, she")
# Such a word may follow a verb, but seldom stands between a subject and its verb.
AFTER_A_VERB = _phrases("a, an, the, any, in, on, at, to, for, from, by, with, during, so far")
# The words that ask for a row by its name, at the start of a question.
ASKING_WHICH = _phrases("which, who, whos, whose")
# What is left of a contraction after its apostrophe, apart from the "t" that negates.
CLITICS = _phrases("s, d, ve, ll, re, m")
_IN_A_LIST = _phrases("the, in, from, by, on, at, to, for, via")
_UNIT_OF_TIME = re.compile("(?:second|minute|hour|day|week|fortnight|month|year)s?")
_NEGATING_PREFIX = re.compile(r"(?:un|in|non|dis)(?=[a-z]{4})")
_VERB_ENDING = re.compile(r"[a-z]{3,}(?:ed|ing)")


def _by_phrase(listings: Mapping[str, str]) -> dict[str, frozenset[str]]:
    senses = collections.defaultdict(set)
    for sense, listing in listings.items():
        for phrase in _phrases(listing):
            senses[phrase].add(sense)
    return {phrase: frozenset(some) for phrase, some in senses.items()}


_STRONG, _WEAK = _by_phrase(_SENSES), _by_phrase(_WEAK_SENSES)
SENSES = tuple(dict.fromkeys([*_SENSES, *_WEAK_SENSES]))
EXTREMES = frozenset({"highest", "lowest", "latest", "earliest"})
INEQUALITIES = frozenset({">", ">=", "<", "<="})
# The phrases that are read as one word, and the most words that one has.
PHRASES = frozenset(phrase for phrase in (*_STRONG, *_WEAK, *_FILLERS) if " " in phrase)
LONGEST_PHRASE = max(len(phrase.split()) for phrase in PHRASES)


def senses(phrase: str) -> frozenset[str]:
    """Returns what a phrase nearly always asks for.

    >>> sorted(senses("oldest"))
    ['earliest', 'highest']
    """
    return _STRONG.get("not" if cues.key(phrase) == "not" else phrase, frozenset())


def weak_senses(phrase: str) -> frozenset[str]:
    """Returns what a phrase may ask for, as "by" may ask for groups."""
    return _WEAK.get("not" if cues.key(phrase) == "not" else phrase, frozenset())


def subjects(phrase: str) -> frozenset[str]:
    """Returns the stems of the names that a phrase may be about.

    >>> "weight" in subjects("heaviest")
    True
    """
    return _subjects().get(cues.key(phrase.removesuffix(" first")), frozenset())


def is_filler(phrase: str) -> bool:
    """Returns whether a query may leave a phrase unexplained, as it may "please"."""
    return phrase in _FILLERS


def is_a_unit_of_time(word: str) -> bool:
    """Returns whether a word is such as "week" or "hours"."""
    return bool(_UNIT_OF_TIME.fullmatch(word))


def compares_with_one(previous: str, word: str) -> bool:
    """Returns whether a word is the "an" of "over an hour", and not that of "$20 an hour"."""
    compares = previous in ("than", "least", "most") or not senses(previous).isdisjoint("<>")
    return compares and word in ("a", "an")


def follows_a_value(phrase: str) -> bool:
    """Returns whether a phrase that compares comes after its value, as "or more" does."""
    return phrase.startswith(("or ", "and ", "onward"))


def lists(between: Sequence[str]) -> bool:
    """Returns whether the words between two values only put them in a list, as "or in" does.

    >>> lists(["or", "in"]), lists(["in"]), lists([","])
    (True, False, True)
    """
    links = {"and", "or", "nor", ",", "/", "&"}
    return bool(links.intersection(between)) and set(between) <= links | _IN_A_LIST


def spans_a_range(before: str, between: Sequence[str]) -> bool:
    """Returns whether two numbers are the ends of a range, given the word before the first."""
    if before == "between":
        return "and" in between and len(between) <= 2
    return len(between) == 1 and between[0] in ("to", "through", "-", "–")


def without_negating_prefix(word: str) -> str | None:
    """Returns "paid" for "unpaid", and None for a word with no such prefix."""
    prefix = _NEGATING_PREFIX.match(word)
    return word[prefix.end() :] if prefix else None


def may_modify(word: str, following: str) -> bool:
    """Returns whether two words may be in one noun phrase, which a plural or a verb would end.

    >>> may_modify("unit", "price"), may_modify("units", "cost"), may_modify("unit", "priced")
    (True, False, False)
    """
    is_plural = word.endswith("s") and not word.endswith(("ss", "us"))
    return not is_plural and not following.endswith("ed")


def looks_like_a_verb(word: str) -> bool:
    """Returns whether a word ends as a participle does."""
    return bool(_VERB_ENDING.fullmatch(word))


@functools.cache
def _subjects() -> dict[str, frozenset[str]]:
    stems: dict[str, frozenset[str]] = collections.defaultdict(frozenset)
    for names, listing in _SUBJECTS.items():
        for phrase in _phrases(listing):
            stems[cues.key(phrase)] |= frozenset(map(cues.key, names.split()))
    return dict(stems)
