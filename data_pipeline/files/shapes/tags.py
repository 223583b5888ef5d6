"""Words with one BIO tag each. The tags of BIOES and BILOU are read too."""

import re
from collections.abc import Sequence
from typing import Any

from data_pipeline import InputError
from data_pipeline.example import Example
from data_pipeline.files import columns
from data_pipeline.files.records import Records, example
from data_pipeline.files.rows import Row
from data_pipeline.files.shapes import intents, slots

_TAG = re.compile(r"[Oo]|[BIESLUbi]-[^\s,;|]+")


def is_tag(text: Any) -> bool:
    return isinstance(text, str) and bool(_TAG.fullmatch(text))


def are_tags(field: Any) -> bool:
    """Returns whether a field is a list of tags, or a text of them."""
    items = _items(field)
    return bool(items) and all(map(is_tag, items))


def fits(records: Records) -> bool:
    return bool(_words_key(records) and _tags_key(records))


def read(records: Records) -> list[Row]:
    words_key, tags_key = _words_key(records), _tags_key(records)
    intent_key = records.first(["intent", "label"])

    def pair(row: Row) -> Example:
        words, tags = _items(row.value.get(words_key)), _items(row.value.get(tags_key))
        if len(words) != len(tags):
            raise InputError(f"there are {len(words)} words but {len(tags)} tags. Tag each once.")
        words = list(map(str, words))
        intent = intents.label(row, intent_key) if intent_key else None
        return example(row, " ".join(words), slots.meaning(intent, _spans(words, tags)))

    return [row.then(pair) for row in records.rows]


def _words_key(records: Records) -> str:
    return records.first([*columns.WORDS, *columns.UTTERANCE])


def _tags_key(records: Records) -> str:
    """Tags that only stand beside a meaning are not the meaning."""
    meaning_key = records.first(name for name in columns.MEANING if name != _words_key(records))
    keys = (meaning_key,) if meaning_key else columns.TAGS
    return next((key for key in keys if records.mostly(key, are_tags)), "")


def _items(field: Any) -> list[Any]:
    if isinstance(field, str):
        return field.split()
    return field if isinstance(field, list) else []


def _spans(words: Sequence[str], tags: Sequence[Any]) -> list[tuple[str, str]]:
    """Returns each slot's name and words. An I- tag that continues no slot starts one."""
    spans: list[tuple[str, list[str]]] = []
    open_slot = ""
    for word, tag in zip(words, tags, strict=True):
        if not is_tag(tag):
            raise InputError(f"{tag!r:.40} is not a tag such as O, B-city or I-city. Correct it.")
        place, name = tag[0].upper(), tag[2:]
        if place in "IEL" and name == open_slot:
            spans[-1][1].append(word)
        elif name:
            spans.append((name, [word]))
        open_slot = name if place in "BI" else ""
    return [(name, " ".join(span)) for name, span in spans]
