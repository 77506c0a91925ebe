"""Settings: flags first, then ASSISTANT_* variables, then a TOML file, then defaults."""

import json
import os
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any

from platformdirs import user_cache_path, user_data_path
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from assistant.engine.core.errors import AssistantError
from assistant.engine.core.wording import read_toml

_APP = "inventory-assistant"
_FILE = "assistant.toml"


class Settings(BaseModel):
    """docs/reference.md gives the meaning of each."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    home: Path = Field(default_factory=lambda: user_data_path(_APP))
    cache: Path = Field(default_factory=lambda: user_cache_path(_APP))
    domain: str = "retail"
    today: date | None = Field(default=None, ge=date(1900, 1, 1), lt=date(2200, 1, 1))
    currency: str | None = Field(default=None, max_length=8, pattern=r"^[^\s\d{}\[\]]*$")
    timeout: float = Field(default=60, gt=0)
    max_errors: int = Field(default=3, ge=1, le=10)
    retry_seconds: float = Field(default=0.2, ge=0)
    max_message_chars: int = Field(default=4000, ge=1)
    recent_limit: int = Field(default=8, ge=2)
    recent_keep: int = Field(default=4, ge=2)
    summary_chars: int = Field(default=1000, ge=100)
    day_limits: dict[str, Annotated[int, Field(ge=1, le=3650)]] = Field(default_factory=dict)
    model: str | None = None
    base_url: str | None = Field(default=None, repr=False)
    model_options: dict[str, Any] = Field(default_factory=dict, repr=False)
    model_sql: bool = False
    prompt_tokens: int = Field(default=3000, ge=500)
    embeddings: str = "builtin"
    database_url: str | None = Field(default=None, repr=False)
    chroma_url: str | None = Field(default=None, repr=False)

    @field_validator("home", "cache")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return _expanded(path).absolute()

    @field_validator("today", mode="before")
    @classmethod
    def _iso_date(cls, value: object) -> object:
        try:
            return date.fromisoformat(value) if isinstance(value, str) else value
        except ValueError:
            raise ValueError("write the date as YYYY-MM-DD") from None

    @field_validator("model_options", "day_limits", mode="before")
    @classmethod
    def _json_object(cls, value: object) -> object:
        return json.loads(value) if isinstance(value, str) else value

    def current_date(self) -> date:
        return self.today or date.today()


def load_settings(flags: Mapping[str, Any], environ: Mapping[str, str] = os.environ) -> Settings:
    """The file is the one that `config` or ASSISTANT_CONFIG names, or else the home's."""
    given = {
        name: environ[variable]
        for name in (*Settings.model_fields, "config")
        if environ.get(variable := f"ASSISTANT_{name.upper()}")
    }
    given |= {name: value for name, value in flags.items() if value is not None}
    named = given.pop("config", None)
    path = _expanded(Path(named or Path(given.get("home") or user_data_path(_APP)) / _FILE))
    from_file = read_toml(path) if named or os.path.isfile(path) else {}  # noqa: PTH113
    try:
        settings = Settings.model_validate(from_file | given)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        origin = f"ASSISTANT_{name.upper()} or its flag" if name in given else str(path)
        reason = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            reason = f"there is no such setting. Choose from {', '.join(Settings.model_fields)}"
        raise AssistantError(f"Bad setting {name} (from {origin}): {reason}.") from None
    if settings.recent_keep > settings.recent_limit:
        raise AssistantError("Bad setting recent_keep: it cannot be more than recent_limit.")
    return settings


def _expanded(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:
        raise AssistantError(f"Bad setting: {path.parts[0]} is no user's home folder.") from None
