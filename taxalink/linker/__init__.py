"""Giving each mention its code: candidates from several generators, then a ranker."""
