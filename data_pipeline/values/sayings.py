"""Ways to say numbers, dates and times, which a user's few pairs are unlikely all to show."""


def _phrases(listing: str) -> tuple[str, ...]:
    return tuple(
        phrase.strip()
        for line in listing.splitlines()
        for phrase in line.split("|")
        if phrase.strip()
    )


# Each phrase is one whole mention with no preposition before it, so it can stand in for another.
BY_KIND = {
    "number": _phrases("""
        7 | 240 | 18.5 | 0.75 | -4 | minus 12 | 3k | 2,400 | nine | forty two | 3 | 16 | 55 | two
        three hundred and six | four dozen | half a million | two and a half | a couple | a dozen
        twelve | twenty-five | a hundred | 35% | 80 percent | sixty percent
    """),
    "time": _phrases("""
        4 pm | 6 a.m. | 11:20 | 8:15 am | 21:45:00 | 6 40 pm | noon | five thirty | 9 o'clock
        half past two | quarter past 4 | quarter to nine | quarter to 5 am | 10 in the evening
        7pm | 10:05am | 18:30 | midnight | half six | evening 5:30 | morning 11 | seven fifteen
        5 o'clock in the evening | two in the afternoon | eight am | twenty past three
    """),
    "date": _phrases("""
        today | tomorrow | the day after tomorrow | yesterday | tonight | later today | Monday
        Saturday | next Friday | this Thursday | last Tuesday | this coming Sunday
        Wednesday next week | Friday of next week | 3 days ago | two weeks from now
        a week from Friday | a week tomorrow | January 14 | June 2nd | 14th of October
        the third of March | 9 Nov | the 8th | the 21st of next month | Thursday the 12th
        the end of the month | 2033-04-19 | 19 April 2033 | April 19, 2033 | 19th of April 2033
        19-Apr-33 | April 2033 | Sep 2031 | 2032-11 | February | August | Dec
    """),
    "moment": _phrases("""
        tomorrow at 3 | tomorrow at 9:30 am | 3pm on Friday | noon tomorrow | tonight at 8
        next Monday at half past ten | Saturday morning at 7 | six fifteen tomorrow evening
        today at 17:45 | January 14 at 2 pm | 11 am on the 8th | yesterday at 4pm | 6:20 pm
        two hours from now | 19 April 2033 at 10:00 | 2033-04-19 14:30 | Thursday 10am
    """),
    "duration": _phrases("""
        10 minutes | five minutes | 45 mins | twenty-five minutes | 90 seconds | 30 sec | a minute
        an hour | 2 hours | an hour and a half | half an hour | a quarter of an hour | 1h30
        1 hour 15 minutes | 2 min 30 sec | a couple of hours | two and a half hours | 1.5 hours
        a day | 4 days | three nights | ten days | a week | two weeks | a fortnight | 6 weeks
        a month | three months | 18 months | a year | 2 years | five years
    """),
}
