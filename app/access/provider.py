"""Signing in through an OpenID Connect provider. It says who someone is; their account gives their role."""

import logging
from collections.abc import Callable

from flask import Flask, request, session
from werkzeug import Response

from app.settings import Settings
from core.errors import UserError

START, CALLBACK = "/sign-in/start", "/sign-in/callback"
WAIT_SECONDS = 10


def attach(
    server: Flask,
    settings: Settings,
    enter: Callable[[str, str, str | None], Response],
    refuse: Callable[[UserError], Response],
) -> None:
    """`enter` takes their name, their subject and the page that they wanted."""
    from authlib.common.errors import AuthlibBaseError
    from authlib.integrations.flask_client import OAuth
    from joserfc.errors import JoseError
    from requests import RequestException

    client = OAuth(server).register(
        "provider",
        client_id=settings.oidc_client_id,
        client_secret=settings.oidc_client_secret.get_secret_value(),
        server_metadata_url=f"{settings.oidc_issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email profile",
            "code_challenge_method": "S256",
            "default_timeout": WAIT_SECONDS,
        },
    )

    def failed(error: Exception) -> Response:
        logging.getLogger(__name__).warning(
            "Single sign-on failed: %s", getattr(error, "error", type(error).__name__)
        )
        return refuse(UserError("Single sign-on did not work. Try again, or tell an administrator."))

    @server.get(START)
    def start() -> Response:
        session.clear()
        session["next"] = request.args.get("next")
        try:
            away: Response = client.authorize_redirect(
                (settings.public_url or request.url_root).rstrip("/") + CALLBACK
            )
        except (AuthlibBaseError, RequestException) as error:
            return failed(error)
        return away

    @server.get(CALLBACK)
    def callback() -> Response:
        try:
            claims = client.authorize_access_token()["userinfo"]
        except (AuthlibBaseError, JoseError, RequestException, KeyError) as error:
            return failed(error)
        try:
            if not (name := claims.get(settings.oidc_claim)):
                raise UserError(f"The provider gave no {settings.oidc_claim}. Tell an administrator.")
            # Many providers let people type any address.
            if settings.oidc_claim == "email" and claims.get("email_verified") is not True:
                raise UserError("The provider has not verified your email address.")
            return enter(str(name), f"{claims['iss']} {claims['sub']}", session.get("next"))
        except UserError as error:
            return refuse(error)
