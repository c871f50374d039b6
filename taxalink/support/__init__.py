"""Utilities for every package: errors, files, threads, signals, progress and downloads."""
