"""The commands that join several stages."""
