"""Readers and writers of notes and results. Every format of mentions derives from `record`."""
