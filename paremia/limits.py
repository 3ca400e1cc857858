"""Sizes past which input is refused. docs/limits.md states them."""

CELL_CHARACTERS = 32_767  # what a spreadsheet cell holds, so that every statement can be exported
ROW_CHARACTERS = 250_000
ID_CHARACTERS = 1_000
COLUMNS = 1_000
HITS = 100_000
NESTING = 64
WORKBOOK_BYTES = 2 << 30  # once unzipped
WORKBOOK_EXPANSION = 200
SHEET_CELLS = 30_000_000
