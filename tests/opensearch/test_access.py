import logging
import ssl
import traceback
from pathlib import Path

import pytest
import trustme

from tests.opensearch.fake import connect
from workbench.errors import WorkbenchError
from workbench.opensearch.access import Access

SECRET = "s3cr3t"


@pytest.fixture
def env(monkeypatch):
    def set_all(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"WORKBENCH_OPENSEARCH_{name}", str(value))

    return set_all


@pytest.fixture
def secure(serve, tmp_path):
    """Starts a server whose certificate is for `name`, and signed by ca.pem."""

    def start(name="127.0.0.1"):
        authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(name).configure_cert(tls)
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        return serve(tls)

    return start


def sent(fake):
    return {authorization for _, _, authorization in fake.requests}


def refusal(url, **arguments):
    with pytest.raises(WorkbenchError) as caught:
        connect(url, **arguments)
    assert SECRET not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


@pytest.mark.parametrize(
    ("variables", "header"),
    [
        ({"USER": "Aladdin", "PASSWORD": "open sesame"}, "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="),
        ({"API_KEY": SECRET}, f"ApiKey {SECRET}"),
        ({"TOKEN": f"{SECRET}\n"}, f"Bearer {SECRET}"),
    ],
)
def test_each_kind_of_credentials_over_tls(secure, env, caplog, variables, header):
    caplog.set_level(logging.DEBUG)
    fake = secure()
    fake.wants = header
    env(**variables)
    assert connect(fake.url, ca_file=Path("ca.pem")).size == 4
    assert sent(fake) == {header}
    assert caplog.text and header.split()[1] not in caplog.text


def test_tls_is_verified(secure, env):
    env(TOKEN=SECRET)
    unknown = secure()
    assert "--ca-file" in refusal(unknown.url)
    misnamed = secure("other.example")
    assert "mismatch" in refusal(misnamed.url, ca_file=Path("ca.pem"))
    Path("ca.pem").write_text("no certificate")
    assert "TLS failed" in refusal(misnamed.url, ca_file=Path("ca.pem"))
    assert not unknown.requests and not misnamed.requests


def test_a_project_s_url_gets_credentials_only_if_the_environment_names_it(fake, serve, env):
    env(TOKEN=SECRET)
    assert connect(fake.url, typed=False).size == 4
    fake.wants = f"Bearer {SECRET}"
    assert f"set WORKBENCH_OPENSEARCH_URL={fake.origin}" in refusal(fake.url, typed=False)
    env(URL=serve().origin)
    assert "names another server" in refusal(fake.url, typed=False)
    assert "names another server" in refusal(fake.url, typed=True)
    assert sent(fake) == {None}
    env(URL=fake.origin)
    assert connect(fake.url, typed=False).size == 4


def test_a_project_s_ca_file_does_not_vouch_for_a_server(secure, env, tmp_path):
    fake = secure()
    env(TOKEN=SECRET, URL=fake.origin)
    fake.wants = f"Bearer {SECRET}"
    for name in "ca.pem", str(tmp_path / "ca.pem"):
        assert "CA file comes from workbench.toml" in refusal(fake.url, ca_file=name)
    assert sent(fake) == {None}
    env(CA_FILE="ca.pem")
    assert connect(fake.url, ca_file="other.pem", typed=False).size == 4


@pytest.mark.parametrize(
    ("origin", "allowed"),
    [
        ("http://localhost:9200", True),
        ("http://[::1]:9200", True),
        ("http://127.0.0.2", True),
        ("https://search.example", True),
        ("http://search.example", False),
        ("http://127.0.0.1.example", False),
        ("http://localhost.example", False),
    ],
)
def test_plain_http_carries_credentials_only_to_loopback(env, origin, allowed):
    env(TOKEN=SECRET)
    access = Access.to(f"{origin}/pets", typed=True, ca_file=None, root=Path())  # sends nothing
    assert bool(access.credentials.header) == allowed
    assert SECRET not in repr(access)


def test_redirects_are_not_followed(fake, serve, env):
    env(TOKEN=SECRET)
    other = serve()
    fake.faults = [(307, b"", {"Location": other.url})]
    assert "redirects are not followed" in refusal(fake.url)
    assert not other.requests


@pytest.mark.parametrize(
    "form",
    [
        "http://me:{secret}@{host}/pets",
        "http://me:{secret}/#@{host}/pets",
        "http://{host}/pets?token={secret}",
        "http://{host}{secret}/pets",
        "http://{host}",
        "http://{host}/pets/_doc",
        "http://{host}/pets/%5Fdoc",
        "http://{host}/pets%2F_doc",
        "http://{host}/pets/_close#",
        "http://{host}/pets/../other",
    ],
)
def test_a_url_with_a_secret_or_an_endpoint_is_refused(fake, form):
    host = fake.origin.removeprefix("http://")
    assert "URL" in refusal(form.format(secret=SECRET, host=host))
    assert not fake.requests


def test_a_reverse_proxy_s_path_is_kept(fake):
    assert connect(f"{fake.origin}/search/pets/").name == "pets"
    paths = [path.partition("?")[0] for _, path, _ in fake.requests]
    assert paths == ["/search/pets", "/search/", "/search/pets/_msearch"]


def test_a_server_that_repeats_a_secret(fake, env):
    env(USER="me", PASSWORD=SECRET)
    fake.faults = [(403, {"error": f"me:{SECRET} in Basic bWU6czNjcjN0"}, {})]
    assert "(me:*** in Basic ***)" in refusal(fake.url)


def test_unusable_credentials(fake, env):
    env(TOKEN=f"{SECRET}\nmore")
    assert "one word" in refusal(fake.url)
    env(API_KEY=SECRET)
    assert "both set" in refusal(fake.url)
