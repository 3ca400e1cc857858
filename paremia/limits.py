"""Sizes past which input is refused. docs/limits.md states them."""

CELL_CHARACTERS = 32_767  # what a spreadsheet cell holds, so that every statement can be exported
ROW_CHARACTERS = 125_000
LINE_CHARACTERS = 1_000_000  # a row with its header's names, quotation marks and escapes
ID_CHARACTERS = 1_000
COLUMNS = 1_000
HITS = 100_000
COLLOCATIONS = 50_000  # the best are kept
LISTED_EXPRESSIONS = 100_000
NESTING = 64
WORKBOOK_BYTES = 2 << 30  # once unzipped
WORKBOOK_EXPANSION = 200
SMALL_WORKBOOK_BYTES = 50 << 20  # below this, any expansion passes
WORKBOOK_MEMORY = 512 << 20
WORKBOOK_MEMORY_FACTOR = 10  # more memory for each unzipped byte
