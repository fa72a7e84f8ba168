"""The base of every block of settings that a user types, and the kinds of value that users type loosely."""

import re
import unicodedata
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

T = TypeVar("T")

FILL_IN = "FILL_IN"  # what `finsilico init` writes for a value that only the user knows

# A comma before exactly three digits, as in 1,500, may mark thousands, so it is not read as a decimal comma.
_DECIMAL_COMMA = re.compile(r"[+-]?(0,\d+|\d+,(\d{1,2}|\d{4,}))")
_SAFE_NAME = re.compile(r"\w([\w .,+=%#@&()-]*[\w+%)-])?")


class Settings(BaseModel):
    """A block of keys. A string under a field is its description, from which the reference pages are generated."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


def with_decimal_point(value: Any) -> Any:
    """Turn an unambiguous decimal comma into a point."""
    if isinstance(value, bool):
        return str(value).lower()  # which would otherwise pass as 0 or 1
    return value.replace(",", ".") if isinstance(value, str) and _DECIMAL_COMMA.fullmatch(value) else value


def _as_text(value: Any) -> Any:
    return str(value).removesuffix(".0") if isinstance(value, int | float) and not isinstance(value, bool) else value


def _as_list(value: Any) -> Any:
    if isinstance(value, str):
        separator = ";" if ";" in value else ","  # between semicolons, a comma is a decimal mark
        return [item.strip() for item in value.strip("[] ").split(separator) if item.strip()]
    return () if value is None else value if isinstance(value, list | tuple) else [value]


def _safe_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name).replace("\N{NO-BREAK SPACE}", " ")
    if not _SAFE_NAME.fullmatch(name) or len(name.encode()) > 150:
        raise ValueError(
            f"'{name}' cannot be a file's name; use up to 150 letters, digits, spaces and - _ . + ( ), "
            "starting and ending with a letter or digit"
        )
    return name


AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Number = Annotated[float, BeforeValidator(with_decimal_point)]
Positive = Annotated[float, Field(gt=0), BeforeValidator(with_decimal_point)]
Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[Text, AfterValidator(_safe_name)]
Listed = Annotated[tuple[T, ...], BeforeValidator(_as_list)]
