"""The base of all settings and file records: frozen, and strict about keys."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from hardware.errors import InputError, unknown


class Strict(BaseModel):
    """A frozen record that refuses unknown keys and numbers that are not finite."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, values: Mapping[str, Any], what: str = "setting") -> Self:
        """Build the record, or raise an `InputError` that names the first bad key."""
        try:
            return cls.model_validate(values)
        except ValidationError as failure:
            error = failure.errors()[0]
            key, reason = ".".join(map(str, error["loc"])), error["msg"].removeprefix("Value error, ")
            if error["type"] == "extra_forbidden" and len(error["loc"]) == 1:
                raise unknown(what, key, cls.model_fields) from None
            if error["type"] == "missing":
                raise InputError(f"The {what} {key!r} is missing.") from None
            if not key:
                raise InputError(reason) from None
            raise InputError(f"Bad {what} {key} = {error['input']!r:.80}: {reason}.") from None
