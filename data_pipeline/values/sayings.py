"""Ways to say numbers, dates and times, which a user's few pairs are unlikely all to show."""

import functools

from data_pipeline.values import conversions

_SAYINGS = (
    *("7", "240", "18.5", "0.75", "-4", "minus 12", "3k", "2,400", "nine", "forty two"),
    *("three hundred and six", "four dozen", "half a million", "two and a half"),
    *(
        "4 pm",
        "6 a.m.",
        "11:20",
        "8:15 am",
        "21:45:00",
        "6 40 pm",
        "noon",
        "five thirty",
        "9 o'clock",
    ),
    *("half past two", "quarter past 4", "quarter to nine", "quarter to 5 am", "10 in the evening"),
    *("2033-04-19", "19 April 2033", "April 19, 2033", "19th of April 2033", "19-Apr-33"),
)


@functools.cache
def of_form(form: str) -> list[str]:
    """Returns phrases that can be written in one of `FORMS`. A bare number stands for no time.

    >>> "half past two" in of_form("time 09:30")
    True
    """
    is_number = form.startswith("number")
    return [
        saying
        for saying in _SAYINGS
        if form in (forms := conversions(saying)) and ("number" in forms) == is_number
    ]
