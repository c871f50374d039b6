"""The scripts that remake the generated files."""
