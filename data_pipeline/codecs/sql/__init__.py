"""The compact form of SQL. `compact` describes it."""
