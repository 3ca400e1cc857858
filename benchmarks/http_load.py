"""Many clients searching over HTTP while the server imports, then each endpoint alone on two sizes of collection.

python -m benchmarks.http_load [--small 1000] [--large 100000] [--imported 20000] [--clients 32] [--data DIR]
"""

import argparse
import contextlib
import http.client
import json
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urlencode

import httpx
import numpy as np

import paremia
from benchmarks import workloads
from benchmarks.tasks import DATA

REPEATS = 30


@contextlib.contextmanager
def serving(folder, count, data):
    with paremia.open(folder, create=True) as collection:
        collection.add(workloads.stream(count, data=data))
    script = "import sys; from paremia.web.server import serve; serve(sys.argv[1], port=0, open_browser=False)"
    with subprocess.Popen([sys.executable, "-c", script, folder], stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://\S+", process.stderr.readline())[0]
            threading.Thread(target=sys.stderr.writelines, args=(process.stderr,), daemon=True).start()
            with httpx.Client(base_url=url + "api", timeout=600, trust_env=False) as client:
                yield client
        finally:
            process.send_signal(signal.SIGINT)
            process.wait()


def finished(client, kind, asked):
    job = client.post(kind, json=asked).raise_for_status().json()
    while job["state"] == "running":
        time.sleep(0.05)
        job = client.get(f"{kind}/{job['id']}").json()
    if job["state"] != "done":
        raise SystemExit(f"The job failed: {job['error']}")
    return job


def under_load(name, port, phrases, clients, meanwhile):
    """Each client sends its next search as soon as it has an answer, until `meanwhile` returns."""
    over = threading.Event()

    def search(first):
        # The standard client is light enough to leave the processor to the server.
        connection, times, errors = http.client.HTTPConnection("127.0.0.1", port, timeout=60), [], 0
        for phrase in islice(cycle(phrases), first, None, clients):
            start = time.perf_counter()
            try:
                connection.request("GET", "/api/search?" + urlencode({"q": phrase, "language": "en"}))
                errors += len(json.load(connection.getresponse()).get("hits", ())) != 10
            except (OSError, ValueError, http.client.HTTPException):
                errors += 1
                connection.close()
            times.append(time.perf_counter() - start)
            if over.is_set():
                break
        connection.close()
        return times, errors

    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(search, first) for first in range(clients)]
        try:
            meanwhile()
        finally:
            over.set()
    seconds = time.perf_counter() - start
    times = [taken for client in running for taken in client.result()[0]]
    errors = sum(client.result()[1] for client in running)
    p50, p99 = np.percentile(times, [50, 99]) * 1000
    print(f"| {name} | {seconds:.0f} s | {len(times):,} | {errors} | {p50:.0f} ms | {p99:.0f} ms |", flush=True)


def endpoint_times(client, phrases):
    """Median milliseconds, after one call that is not counted."""
    start = time.perf_counter()
    match = finished(client, "matches", {})["id"]
    medians = {"match, k = 5 (once)": (time.perf_counter() - start) * 1000}
    calls = {
        "collection": lambda n: client.get("collection"),
        "statements": lambda n: client.get("statements"),
        "search by phrase": lambda n: client.get("search", params={"q": phrases[n]}),
        "search, filtered": lambda n: client.get("search", params={"q": phrases[n], "where": "percent<5"}),
        "search, a new p": lambda n: client.get("search", params={"q": phrases[n], "p": n / REPEATS}),
        "search by statement": lambda n: client.get("search", params={"similar": f"s{n}"}),
        "compare": lambda n: client.get("compare", params={"a": f"s{n}", "b": f"s{n + 1}"}),
        "expressions": lambda n: client.get("expressions", params={"q": " ".join(phrases[n].split()[:3])}),
        "record a verdict": lambda n: client.post("verdicts", json={"a": "s0", "b": f"s{n + 1}", "verdict": "accept"}),
        "list verdicts": lambda n: client.get("verdicts"),
        "queue": lambda n: client.get(f"matches/{match}/queue"),
        "families": lambda n: client.get(f"matches/{match}/families"),
        "export hits": lambda n: client.get("exports/hits.xlsx", params={"q": phrases[n]}),
        "undo": lambda n: client.post("verdicts/undo", json={}),
    }
    for name, call in calls.items():
        times = [call(n).raise_for_status().elapsed.total_seconds() for n in range(REPEATS + 1)]
        medians[name] = np.median(times[1:]) * 1000
    return medians


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"small": 1_000, "large": 100_000, "imported": 20_000, "clients": 32}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--data", type=Path, default=DATA)
    given = parser.parse_args()
    unseen = workloads.statements(given.imported + 1_000, skip=given.large, data=given.data)
    phrases = [row["lesson_en"] for row in unseen[given.imported :]]
    table = "".join(json.dumps(row) + "\n" for row in unseen[: given.imported]).encode()
    with tempfile.TemporaryDirectory() as folder:
        with serving(Path(folder, "small"), given.small, given.data) as client:
            small = endpoint_times(client, phrases)
        with serving(Path(folder, "large"), given.large, given.data) as client:
            large = endpoint_times(client, phrases)
            upload = client.post("uploads", files={"file": ("more.jsonl", table)}).raise_for_status().json()["id"]
            load = (client.base_url.port, phrases, given.clients)
            print(f"| {given.clients} clients on {given.large:,} statements | Lasted | Searches | Errors | p50 | p99 |")
            print("|---|---|---|---|---|---|")
            under_load("With no import", *load, lambda: time.sleep(5))
            during = f"During an import of {given.imported:,}"
            under_load(during, *load, lambda: finished(client, "imports", {"upload": upload}))
    print(f"\n| Median, ms | {given.small:,} statements | {given.large:,} statements |\n|---|---|---|")
    for name in small:
        print(f"| {name} | {small[name]:,.1f} | {large[name]:,.1f} |")


if __name__ == "__main__":
    main()
