"""How an age, in days post fertilisation, is written. It is NaN where a study gives none."""

from math import isnan


def at_age(age: float) -> str:
    """Write an age for the end of a title."""
    return "" if isnan(age) else f" at {age:g} dpf"


def age_suffix(age: float) -> str:
    """Write an age for the end of a file's name."""
    return "" if isnan(age) else f"-{age:g}dpf"
