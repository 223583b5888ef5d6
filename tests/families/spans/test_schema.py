def test_a_schema_adds_the_values_and_arguments_that_no_pair_uses(tea_and_ports):
    brew = tea_and_ports.catalogue.signatures["brew"]
    constants = {(slot.role, slot.name) for slot in brew.constants}
    assert {("tea", "earl_grey"), ("iced", "True"), ("iced", "False")} <= constants
    assert "lemon" in {slot.name for slot in brew.slots}
    assert (brew.required, brew.descriptions) == (["cups"], {"cups": "How many cups"})


def test_a_tool_without_a_pair_can_be_called_and_its_name_says_what_it_does(tea_and_ports):
    signatures = tea_and_ports.catalogue.signatures
    cancel = signatures["cancel_trip"]
    assert [(slot.role, slot.name) for slot in cancel.slots] == [("number", "number")]
    assert (cancel.is_root, cancel.undoes, cancel.answers) == (True, True, False)
    assert not signatures["sail"].undoes
