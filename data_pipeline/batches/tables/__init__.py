"""Questions over one table, as in WikiSQL."""
