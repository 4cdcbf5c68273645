import os

import pytest

from tests.opensearch.fake import Fake
from workbench.opensearch import client

SERVERS = os.environ.get("WORKBENCH_TEST_OPENSEARCH", "").split()


@pytest.fixture(scope="module", params=range(len(SERVERS) or 1))
def server(request):
    """The URL of each real server in turn."""
    if not SERVERS:
        pytest.skip("set WORKBENCH_TEST_OPENSEARCH to URLs")
    return SERVERS[request.param]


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
