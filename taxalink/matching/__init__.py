"""A tokenised note with the KB's names matched in it, which every later stage reads."""
