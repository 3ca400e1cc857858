"""What only a real process shows: its imports, its pipes, its encodings and its signals."""

import json
import os
import re
import signal
import subprocess
import sys
import urllib.request

import pytest

PAREMIA = [sys.executable, "-m", "paremia"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
HEAVY = {"gensim", "torch", "numba", "scipy", "fastapi", "dask", "distributed", "sentence_transformers"}


def test_a_cold_search_imports_nothing_heavy(sample):
    command = [sys.executable, "-X", "importtime", "-m", "paremia", "search", sample, "le temps perdu"]
    done = subprocess.run(command, **PIPES, encoding="utf-8", check=True)
    imported = set(re.findall(r"\| +(\w+)", done.stderr))
    assert "score" in done.stdout and "lmdb" in imported
    assert not imported & HEAVY


@pytest.mark.parametrize("output_format", ["table", "json", "csv"])
def test_a_stream_that_is_not_utf8_loses_no_data(sample, output_format):
    command = [*PAREMIA, "search", sample, "--contains", "loin du coeur", "--format", output_format]
    out = subprocess.run(command, **PIPES, env=os.environ | {"PYTHONIOENCODING": "ascii"}, check=True).stdout
    if output_format == "table":
        assert "Loin des yeux" in out.decode("ascii")
    else:
        assert "cœur" in (json.loads(out)["hits"][0]["text"] if output_format == "json" else out.decode())


@pytest.mark.parametrize("command", [["info"], ["similar", "fr-01", "-k", "150", "--format", "json"]])
def test_a_closed_pipe_is_quiet(sample, command):
    with subprocess.Popen([*PAREMIA, command[0], sample, *command[1:]], **PIPES) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_ctrl_c_is_quiet_and_keeps_the_verdicts(own_sample, run):
    def interruptible():  # a shell's background job inherits an ignored SIGINT
        signal.signal(signal.SIGINT, signal.default_int_handler)

    command = [*PAREMIA, "review", own_sample]
    with subprocess.Popen(command, **PIPES, stdin=subprocess.PIPE, preexec_fn=interruptible) as process:
        process.stdin.write(b"a\n")
        process.stdin.flush()
        next(line for line in process.stdout if b"Pair 2 of" in line)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert b"Traceback" not in process.stderr.read()
    assert len(run("verdicts", "list", own_sample, "--format", "json").lines) == 1


def test_serve_answers_at_the_address_that_it_prints(own_sample):
    command = [*PAREMIA, "serve", own_sample, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            address = next(found[0] for line in process.stdout if (found := re.search(r"http://127.0.0.1:\d+", line)))
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert json.load(direct.open(f"{address}/openapi.json", timeout=60))["paths"]
        finally:
            process.terminate()
