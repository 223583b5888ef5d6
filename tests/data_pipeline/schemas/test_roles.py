from data_pipeline.formalisms import Calls
from data_pipeline.schemas import roles, tool_lists

CUPS = {"type": "array", "items": {"properties": {"size": {}}}}
TOOLS = tool_lists.parse(
    {"name": "brew", "parameters": {"properties": {"tea": {}, "cups": CUPS}}}, ""
)


def frame(meaning):
    return Calls().frame(Calls().parse(meaning))


def test_a_value_is_named_by_its_own_call_and_by_its_arguments_name():
    meaning = 'brew("mint", cups=[{"size": 2}]); ring(who=boss(of="Ana"))'
    named = [(tool, role, v.text) for tool, role, v in roles.values_of(frame(meaning), TOOLS)]
    assert named == [("brew", "tea", "mint"), ("brew", "cups/size", "2"), ("boss", "of", "Ana")]


def test_the_roles_come_from_the_schemas_and_the_pairs():
    learned = roles.learn([frame('ring(who="Ana")')], TOOLS)
    assert learned == {"brew": ["cups/size", "tea"], "ring": ["who"]}
