"""Text to terms and terms to vectors. Nothing here knows how collections are stored."""
