"""Collections: how they are written, searched, matched and judged."""
