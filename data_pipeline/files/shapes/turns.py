"""Which turns of a chat are pairs.

A turn is what a user says, with all that follows until the user speaks again. A parser sees one
utterance and no history, so a turn is a pair only if it stands alone.
"""

import dataclasses
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

from data_pipeline import InputError
from data_pipeline.files.rows import Omission
from data_pipeline.files.shapes import answers, calls
from data_pipeline.files.shapes.answers import AssistantTurn
from data_pipeline.files.shapes.calls import ToolCall
from data_pipeline.files.shapes.messages import Message

_UNWEIGHTED = Omission("turn", "the answer has `weight: 0`")
_UNANSWERED = Omission("turn", "no assistant answers")
_BEFORE_A_CALL = Omission("turn", "the assistant answers in prose, and calls a tool later")
_IN_CONTEXT = Omission("turn", "it follows another turn, and may not say all that it means")
_FOLLOW_UP = Omission("call", "it follows another call, and repeats it or has unsaid values")
_UNWEIGHTED_CALL = Omission("call", "it has `weight: 0`")


@dataclasses.dataclass(frozen=True)
class Turn:
    """One turn.

    Attributes:
        positions: Those of its messages in the chat.
        utterance: The user's messages, joined.
        meaning: What the assistant did, or None if the turn is left out.
        omissions: The turn itself if it is left out, or else any of its calls that are.
    """

    positions: range
    utterance: str
    meaning: Any = None
    omissions: Sequence[Omission] = ()


def read(messages: Sequence[Message]) -> list[Turn]:
    spans = _spans(messages)
    turns = [_turn(messages, span, is_first=span == spans[0]) for span in spans]
    if all(_UNANSWERED in turn.omissions for turn in turns):
        raise InputError("no assistant answers a user here. Complete or remove the row.")
    later = (message for message in messages[spans[0].stop :] if message.role == "assistant")
    if turns[0].meaning == [] and any(map(_answer, later)):
        # The prose may be a question back, as in "Shall I send it?", and so is no refusal.
        turns[0] = Turn(spans[0], turns[0].utterance, omissions=[_BEFORE_A_CALL])
    return turns


def _spans(messages: Sequence[Message]) -> list[range]:
    starts, is_speaking = [], False
    for position, message in enumerate(messages):
        if message.role == "user" and not is_speaking:
            starts.append(position)
        if message.role != "system":
            is_speaking = message.role == "user"
    return [range(*ends) for ends in itertools.pairwise([*starts, len(messages)])]


def _turn(chat: Sequence[Message], span: range, *, is_first: bool) -> Turn:
    messages = [chat[position] for position in span]
    utterance = " ".join(message.text for message in messages if message.role == "user")
    replies = [message for message in messages if message.role == "assistant"]
    is_answered = any(reply.text or reply.calls is not None for reply in replies)
    if not is_answered:
        return Turn(span, utterance, omissions=[_UNANSWERED])
    first, later, unweighted = _actions(messages)
    if not first and (unweighted or not any(reply.is_learned for reply in replies)):
        return Turn(span, utterance, omissions=[_UNWEIGHTED])
    if is_first:
        is_in_context = _takes_values_from(chat[: span.start], utterance, first)
    else:
        is_in_context = not _stands_alone(utterance, first)
    if is_in_context:
        return Turn(span, utterance, omissions=[_IN_CONTEXT])

    omissions = [_UNWEIGHTED_CALL] * unweighted
    if isinstance(first, str):
        return Turn(span, utterance, first, omissions + [_FOLLOW_UP] * len(later))
    kept_calls = list(first)
    for call in later:
        if _stands_alone(utterance, [call]) and call not in kept_calls:
            kept_calls.append(call)
        else:
            omissions.append(_FOLLOW_UP)
    return Turn(span, utterance, calls.as_meaning(kept_calls), omissions)


def _actions(messages: Sequence[Message]) -> tuple[AssistantTurn, list[ToolCall], int]:
    """Returns what was done before any result, the calls after one, and how many have no weight."""
    first: list[ToolCall] = []
    later: list[ToolCall] = []
    written, unweighted, has_result = "", 0, False
    for message in messages:
        has_result = has_result or message.role == "tool"
        if message.role != "assistant":
            continue
        # What the assistant writes about a result is no meaning, even if it is JSON.
        answer = _calls(message) if has_result else _answer(message)
        if not message.is_learned:
            unweighted += 1 if isinstance(answer, str) else len(answer)
        elif isinstance(answer, str):
            written = written or answer
        else:
            (later if has_result else first).extend(answer)
    if has_result and not (first or written or unweighted):
        raise InputError("a tool gives a result, but no call is found. Put it under 'tool_calls'.")
    return (written if written and not first else first), later, unweighted


def _calls(message: Message) -> list[ToolCall]:
    return message.calls or calls.in_tags(message.text) or []


def _answer(message: Message) -> AssistantTurn:
    return message.calls or answers.read(message.text)


def _stands_alone(utterance: str, answer: AssistantTurn) -> bool:
    """Returns whether an answer is calls with values, and the utterance spells out each."""
    values = list(_values(answer))
    return bool(values) and all(_says(utterance, value) for value in values)


def _takes_values_from(opening: Sequence[Message], utterance: str, answer: AssistantTurn) -> bool:
    """Returns whether the assistant spoke first, and said a value that the user then does not."""
    offer = " ".join(message.text for message in opening)
    return bool(offer.strip()) and any(
        _says(offer, value) and not _says(utterance, value) for value in _values(answer)
    )


def _says(text: str, value: str) -> bool:
    return f" {_words(value)} " in f" {_words(text)} "


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _values(answer: AssistantTurn) -> Iterator[str]:
    """Yields the texts and numbers in the arguments of calls."""
    pending = [] if isinstance(answer, str) else [call["arguments"] for call in answer]
    for item in pending:
        if isinstance(item, dict | list):
            pending += item.values() if isinstance(item, dict) else item
        elif not isinstance(item, bool) and item not in (None, ""):  # No word spells these.
            yield str(item).removesuffix(".0")
