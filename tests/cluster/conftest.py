"""One real Dask cluster of two worker processes, shared by the tests, and a collection in both forms."""

import contextlib
import csv
import importlib
import os
import random
import signal

import pytest

import paremia
from paremia.engine.cluster.workers import local_cluster

WORDS = {
    "en": "bird hand bush friend need dog sleep fire smoke water stone moss gold time money king fool wise early late",
    "fr": "oiseau main ami besoin chien dormir feu fumée eau pierre mousse or temps argent roi fou sage tôt tard pain",
    "es": "pájaro mano amigo perro dormir fuego humo agua piedra oro tiempo dinero rey loco sabio tarde pan vino casa",
}


def made_up_rows(count, seed=0):
    """Uneven annotations, and texts that repeat, so that scores tie across shards."""
    chance, rows = random.Random(seed), []

    def words(language):
        return " ".join(chance.sample(WORDS[language].split(), chance.randint(2, 6)))

    for number in range(count):
        language = chance.choice(list(WORDS))
        row = {"id": f"s{seed}-{number}", "source": f"book {number % 3}", "language": language, "text": words(language)}
        row |= {"year": str(1200 + number), "lesson_fr": words("fr") if number % 3 == 0 else ""}
        rows.append({**rows[0], "id": row["id"]} if number % 20 == 19 else row)
    return rows


@pytest.fixture(scope="session")
def rows_of():
    return made_up_rows


@pytest.fixture(scope="package")
def whole_cluster():
    """Gives the shared client. Dask does not always replace a killed worker, and then the cluster is started anew."""
    distributed, clients = pytest.importorskip("distributed"), []

    def whole_cluster():
        with contextlib.suppress(IndexError, TimeoutError):
            clients[-1].wait_for_workers(2, timeout=15)
            return clients[-1]
        running.close()
        cluster = running.enter_context(local_cluster(2))
        clients.append(running.enter_context(distributed.Client(cluster, set_as_default=False)))
        return clients[-1]

    with contextlib.ExitStack() as running:
        yield whole_cluster


@pytest.fixture
def client(whole_cluster):
    return whole_cluster()


@pytest.fixture(scope="package")
def table(tmp_path_factory):
    path, rows = tmp_path_factory.mktemp("table") / "sayings.csv", made_up_rows(200)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture
def both(client, table, tmp_path):
    """The same statements in an ordinary collection and in a sharded one."""
    with (
        paremia.open(tmp_path / "one", create=True, expressions=False) as one,
        paremia.open(tmp_path / "sharded", create=True, cluster=client) as sharded,
    ):
        assert sharded.ingest(table) == one.ingest(table)
        yield one, sharded


@pytest.fixture
def kill_in(client):
    """Has one worker killed when it returns from its n-th call of a function. The test fails if that never happens."""
    doomed = []

    def arm(module, path, calls):
        owner, *names = importlib.import_module(module), *path.split(".")
        for name in names[:-1]:
            owner = getattr(owner, name)
        original, left = getattr(owner, names[-1]), iter(range(calls - 1))

        def fatal(*arguments, **options):
            result = original(*arguments, **options)
            if next(left, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        setattr(owner, names[-1], fatal)

    def kill_in(module, path, calls=1):
        doomed.append(min(client.nthreads()))
        client.run(arm, module, path, calls, workers=doomed[-1:])

    yield kill_in
    survivors = set(doomed) & set(client.nthreads())
    if survivors:
        client.restart_workers(list(survivors))
    assert not survivors, "the worker was never killed"
