"""taxalink inside other tools. Each module imports its tool."""
