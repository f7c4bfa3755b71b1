"""A real OpenID Connect provider, Debian's Glewlwyd, run on loopback for the sign-in tests.

Install it with `apt-get install --no-install-recommends glewlwyd dbconfig-sqlite3`.
"""

import secrets
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import requests
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

PROGRAM = Path("/usr/bin/glewlwyd")
SCHEMA = Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3")
SCOPES = ["openid", "email", "profile"]
PASSWORD = "password"  # every user's; the schema gives it to the provider's own "admin" too
CONFIG = """
port={port}
bind_address="127.0.0.1"
external_url="http://127.0.0.1:{port}"
api_prefix="api"
login_url="login.html"
log_mode="console"
log_level="INFO"
cookie_secure=0
hash_algorithm="SHA512"
user_module_path="/usr/lib/glewlwyd/user"
client_module_path="/usr/lib/glewlwyd/client"
user_auth_scheme_module_path="/usr/lib/glewlwyd/scheme"
plugin_module_path="/usr/lib/glewlwyd/plugin"
database={{ type="sqlite3"; path="glewlwyd.db"; }}
"""


def installed():
    return PROGRAM.exists() and SCHEMA.exists()


class _Browser(requests.Session):
    def __init__(self, api):
        super().__init__()
        self.api = api
        self.trust_env = False  # no proxy for loopback

    def call(self, method, path, body=None):
        response = self.request(method, f"{self.api}/{path}", json=body, timeout=10)
        if not response.ok:
            raise RuntimeError(f"{method} {path} answered {response.status_code}: {response.text}")
        return response

    def log_in(self, user):
        self.call("POST", "auth/", {"username": user, "password": PASSWORD})


@dataclass(frozen=True)
class Provider:
    issuer: str
    client_id: str
    client_secret: str

    def sign_in(self, authorization_url, user):
        """Log in and consent in a new browser; return the URL that the provider sends it back to."""
        scope = parse_qs(urlsplit(authorization_url).query)["scope"][0]
        with _Browser(self.issuer.removesuffix("/oidc")) as browser:
            browser.log_in(user)
            browser.call("PUT", f"auth/grant/{self.client_id}", {"scope": scope})
            # The login page's Continue button adds g_continue.
            response = browser.get(f"{authorization_url}&g_continue", allow_redirects=False, timeout=10)
        if not response.is_redirect or "/login.html" in response.headers["Location"]:
            raise RuntimeError(f"The provider did not send {user} back ({response.status_code})")
        return response.headers["Location"]


@contextmanager
def provider(folder, redirect_uri, people):
    """Run a provider with one confidential client, keeping its state and log in `folder`.

    `people` maps a user name to {"email": ..., "email_verified": bool}.
    """
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "glewlwyd.conf").write_text(CONFIG.format(port=port))
    with closing(sqlite3.connect(folder / "glewlwyd.db")) as database:
        database.executescript(f"BEGIN; {SCHEMA.read_text(encoding='utf-8')} COMMIT;")
    api = f"http://127.0.0.1:{port}/api"
    found = Provider(f"{api}/oidc", "riskmap", secrets.token_hex(16))
    log = folder / "glewlwyd.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [PROGRAM, "--config-file=glewlwyd.conf"], cwd=folder, stdout=output, stderr=output
        )
    try:
        with _Browser(api) as admin:
            _log_in_once_started(admin, process, log)
            _add_protocol(admin, found.issuer)
            _add_client(admin, found, redirect_uri)
            _add_people(admin, people)
        yield found
    finally:
        process.kill()
        process.wait()


def _log_in_once_started(admin, process, log):
    deadline = time.monotonic() + 30
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return admin.log_in("admin")
        except requests.ConnectionError:
            time.sleep(0.02)
    raise RuntimeError(f"Glewlwyd did not start:\n{log.read_text()}")


def _add_protocol(admin, issuer):
    for scope in ("email", "profile"):  # the schema already has openid
        admin.call("POST", "scope/", {"name": scope, "password_required": True, "scheme": {}})
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    verified = {
        "name": "email_verified",
        "user-property": "email_verified",
        "type": "boolean",
        "boolean-value-true": "True",
        "boolean-value-false": "False",
        "mandatory": True,
    }
    parameters = {
        "iss": issuer,
        "jwt-type": "rsa",
        "jwt-key-size": "256",
        "key": key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode(),
        "cert": key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode(),
        "jwks-show": True,
        "access-token-duration": 3600,
        "refresh-token-duration": 3600,
        "code-duration": 600,
        "auth-type-code-enabled": True,
        "pkce-allowed": True,
        "pkce-required": True,
        "allowed-scope": SCOPES,
        "email-claim": "mandatory",
        "claims": [verified],
    }
    admin.call("POST", "mod/plugin/", {"module": "oidc", "name": "oidc", "parameters": parameters})


def _add_client(admin, found, redirect_uri):
    client = {
        "client_id": found.client_id,
        "client_secret": found.client_secret,
        "confidential": True,
        "redirect_uri": [redirect_uri],
        "authorization_type": ["code"],
        "token_endpoint_auth_method": ["client_secret_basic"],
        "scope": [],
    }
    admin.call("POST", "client/", client)


def _add_people(admin, people):
    # The user store keeps only the properties it has been told about, and keeps them as text.
    store = admin.call("GET", "mod/user/database").json()
    store["parameters"]["data-format"]["email_verified"] = {"multiple": False, "read": True, "write": True}
    admin.call("PUT", "mod/user/database", store)
    admin.call("PUT", "mod/user/database/reset")
    for name, person in people.items():
        user = {
            "username": name,
            "password": PASSWORD,
            "scope": SCOPES,
            "email": person["email"],
            "email_verified": str(person["email_verified"]),
        }
        admin.call("POST", "user/", user)
