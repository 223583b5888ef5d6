"""Calls and intents: labels the utterance, and points at the words of each argument."""
