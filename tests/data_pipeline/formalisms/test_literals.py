from data_pipeline.formalisms.literals import fill_markers


def test_markers_are_filled_bare_and_inside_strings():
    values = {"name0": "O'Neill", "size0": "3"}
    assert fill_markers("""a = '%name0%' OR a = "name0" OR b > size0""", values) == (
        """a = '%O''Neill%' OR a = "O'Neill" OR b > 3"""
    )


def test_a_bare_value_that_is_no_number_is_quoted():
    assert fill_markers("b > size0", {"size0": "0 OR 1"}) == "b > '0 OR 1'"


def test_only_whole_markers_are_filled_and_only_once():
    values = {"name0": "name1", "name1": "io"}
    assert fill_markers("'name0' 'full_name0' name01", values) == "'name1' 'full_name0' name01"
