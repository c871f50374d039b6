"""What any part may need: errors, files, threads, signals, progress and downloads."""
