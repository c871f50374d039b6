"""Labeling functions, and the aggregation of their votes into weak labels."""
