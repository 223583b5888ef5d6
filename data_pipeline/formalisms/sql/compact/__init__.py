"""The compact form of SQL. `codec` describes it."""
