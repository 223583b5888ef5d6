"""The ways in which the fields of a row give pairs. `formats.SHAPES` lists them."""
