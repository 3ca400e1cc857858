"""Sizes past which a request is refused. docs/http.md states them."""

UPLOAD_BYTES = 256 << 20
REQUEST_BYTES = 1 << 20
PHRASE_CHARACTERS = 2_000
HITS = 1_000
MATCHES_PER_STATEMENT = 50
FILTERS = 20
RUNNING_JOBS = 4
KEPT_JOBS = 8
KEPT_UPLOADS = 8
