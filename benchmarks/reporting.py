"""Markdown tables, as the docs show them."""


def table(title, header, rows):
    lines = [header, ["---"] * len(header), *rows]
    print(f"\n## {title}\n", *("| " + " | ".join(map(str, line)) + " |" for line in lines), sep="\n", flush=True)
