"""The parser of the paper and of the poster: reads words and tags, and writes tokens."""
