"""Readers of tables and corpora, and the step from statements to vectors."""
