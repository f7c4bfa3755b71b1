"""Settings from the environment, each prefixed RISKMAP_. docs/deployment.md explains them."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import urlsplit

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from core.errors import UserError

_LOOPBACK = r"http://(localhost|127\.0\.0\.1)(:\d+)?"
_ADDRESS = rf"^((https://[\w.-]+(:\d+)?|{_LOOPBACK})(/[\w.~-]+)*/?)?$"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="RISKMAP_", env_ignore_empty=True)

    workspace: Path = user_data_path("riskmap") / "workspace"
    demo_workspace: Path = user_cache_path("riskmap") / f"public-demo-{version('riskmap')}"
    """Apart from `workspace`, so that the demo never opens real data."""
    demo_jobs: bool = True
    record_url: str = ""
    """Opens a person in the records system. See app/record_link.py."""
    public_url: Annotated[str, Field(pattern=_ADDRESS, description="an https:// address")] = ""
    proxies: Annotated[int, Field(ge=0)] | None = None
    plain_http: bool = False
    """Whether other computers may be served with no TLS in front."""
    idle_minutes: Annotated[float, Field(gt=0)] = 30
    memory_mb: Annotated[int, Field(gt=0)] | None = None
    redis_url: SecretStr = SecretStr("")
    oidc_issuer: Annotated[str, Field(pattern=_ADDRESS, description="an https:// address")] = ""
    oidc_client_id: str = ""
    oidc_client_secret: SecretStr = SecretStr("")
    oidc_claim: str = "email"

    @classmethod
    def read(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            (first, *_) = error.errors()
            name = str(next(iter(first["loc"]), "oidc_issuer"))
            wanted = (
                first["type"] == "string_pattern_mismatch" and f"Give {cls.model_fields[name].description}"
            )
            raise UserError(f"RISKMAP_{name.upper()} is wrong. {wanted or first['msg']}.") from None

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if self.oidc_issuer and not (self.oidc_client_id and self.oidc_client_secret):
            raise ValueError("it needs RISKMAP_OIDC_CLIENT_ID and RISKMAP_OIDC_CLIENT_SECRET")
        return self

    @property
    def prefix(self) -> str:
        return urlsplit(self.public_url).path.rstrip("/")
