"""Semantic search for proverbs, maxims and multiword expressions."""
