"""A made-up freight database with its pairs and held-back questions, all written by a model."""
