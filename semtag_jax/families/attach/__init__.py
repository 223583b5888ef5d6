"""Tag, then attach: builds a graph over the words, for long and deep meanings."""
