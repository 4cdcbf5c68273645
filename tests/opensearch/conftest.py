import os

import pytest

from tests.opensearch.fake import Fake
from workbench.opensearch import client


@pytest.fixture(autouse=True)
def no_credentials_or_pauses(monkeypatch):
    for name in [name for name in os.environ if name.startswith("WORKBENCH_OPENSEARCH_")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(client, "PAUSES", (0,) * len(client.PAUSES))


@pytest.fixture
def serve():
    fakes = []

    def start(tls=None):
        fakes.append(Fake(tls))
        return fakes[-1]

    yield start
    for fake in fakes:
        fake.close()


@pytest.fixture
def fake(serve):
    return serve()
