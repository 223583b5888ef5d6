import pytest

from data_pipeline.values import cell_numbers


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *((text, 1234567) for text in ("1,234,567", "1 234 567", "1'234'567", "12,34,567")),
        *((text, -2.5) for text in ("-2.5", "−2.50", "(2.5)", "$-2.5", "-2.5 €", "-25e-1")),
        (" +.5% ", 0.5),
        ("123456789012345679", 123456789012345679),
        *((text, None) for text in ("", "-", ".", "1,5", "0,123", "3-1", "(2", "nan", "1_000")),
    ],
)
def test_numbers_are_read_as_people_write_them(text, number):
    assert cell_numbers.parse(text) == number
    assert cell_numbers.is_number(text) == (number is not None)
