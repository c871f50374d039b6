"""A module for each file format. Those of mentions all derive from `record`."""
