"""What the table behind a figure says of that figure."""

from finsilico.tables import Simulated


class Caption(Simulated):
    """`counterpart` names the paper's figure that this one answers, and `order` is its place in its folder."""

    caption: str
    counterpart: str | None
    order: int
