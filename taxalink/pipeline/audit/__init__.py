"""Audits, in which a person checks a sample of a pipeline's output."""
