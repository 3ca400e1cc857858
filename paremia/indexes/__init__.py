"""Ids, bytes and vectors on disk, and the search for the nearest. Nothing here knows a language."""
