"""Adapters that run taxalink in spaCy, in Spark and over HTTP. Each imports its own tool."""
