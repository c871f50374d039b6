"""The files of annotation tools: their exports as gold, and pre-annotations for them."""
