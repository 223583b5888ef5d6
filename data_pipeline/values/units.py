"""The English names of units of measure, so that "2 tonnes" is never taken for 2 kilograms."""

from collections.abc import Iterable

_SPELLINGS = """
    milligram mg | gram gramme g | kilogram kilo kg | tonne ton | ounce oz | pound lb | stone
    millimetre millimeter mm | centimetre centimeter cm | metre meter | kilometre kilometer km
    inch inches | foot feet ft | yard yd | mile mi
    millilitre milliliter ml | litre liter l | gallon gal | pint | acre | hectare
    celsius centigrade | fahrenheit | kilobyte kb | megabyte mb | gigabyte gb | terabyte tb
"""
_UNITS = {
    spelling: group.split()[0]
    for line in _SPELLINGS.splitlines()
    for group in line.split("|")
    for spelling in group.split()
}
# This is more often money, unless other units are about.
AMBIGUOUS = "pound"


def named(words: Iterable[str]) -> set[str]:
    """Returns the units among some lower-case words, each by one name.

    >>> sorted(named(["2", "kgs", "or", "kilos", "per", "acre"]))
    ['acre', 'kilogram']
    """
    units = (_UNITS.get(word) or _UNITS.get(word.removesuffix("s")) for word in words)
    return set(filter(None, units))
