"""Answering `find`: which mentions meet its criteria, and the rows that list them."""
