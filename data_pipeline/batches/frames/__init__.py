"""Calls and intents as spans of their utterances."""
