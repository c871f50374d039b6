"""Clinical questions about mentions: assertion, impact, and cohorts."""
