"""Coarse2Fine, for questions that each come with a table."""
