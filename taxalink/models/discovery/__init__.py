"""Finding the names that the KB and the functions lack, in notes with no annotations."""
