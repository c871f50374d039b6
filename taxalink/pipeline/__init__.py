"""The stages joined together: the public `KnowledgeBase`, annotating, training and scoring."""
