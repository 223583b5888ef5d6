"""The page on which a person tries questions and corrects the answers."""
