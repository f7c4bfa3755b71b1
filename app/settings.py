"""Settings from the environment, each prefixed RISKMAP_."""

from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path, user_data_path
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="RISKMAP_", env_ignore_empty=True)

    workspace: Path = user_data_path("riskmap") / "workspace"
    demo_workspace: Path = user_cache_path("riskmap") / f"demo-{version('riskmap')}"
    """Apart from `workspace`, so that the demo never opens real data."""
    record_url: str = ""
    """Opens a person in the records system. See app/record_link.py."""
