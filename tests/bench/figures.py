"""A measured figure, its target, and the line that shows them."""

from dataclasses import dataclass

HEADING = f"{'':40}{'ftr':>11}  {'beside':22}{'ratio':>8}  target"


@dataclass(frozen=True)
class Figure:
    """ftr's value beside another. Less is better, and every bound given must hold."""
    label: str
    unit: str
    value: float
    other: float | None = None
    other_name: str = "uftrace"
    at_most: float | None = None
    ratio_at_most: float | None = None
    times_faster: float | None = None
    is_aim: bool = False

    def ratio(self) -> float:
        return self.value / self.other if self.other else float("nan")

    def bounds(self) -> dict[str, bool]:
        bounds = {}
        if self.at_most is not None:
            bounds[f"<= {self.at_most:g} {self.unit}"] = self.value <= self.at_most
        if self.ratio_at_most is not None:
            bounds[f"<= {self.ratio_at_most:.2f}"] = self.ratio() <= self.ratio_at_most
        if self.times_faster is not None:
            bounds[f">= {self.times_faster:g}x"] = self.ratio() * self.times_faster <= 1
        return bounds

    def is_missed(self) -> bool:
        return not self.is_aim and not all(self.bounds().values())

    def verdict(self) -> str:
        if not (bounds := self.bounds()):
            return ""
        if self.is_aim:
            return f"aim {', '.join(bounds)}: {'met' if all(bounds.values()) else 'not met'}"
        return f"{', '.join(bounds)}: {'MISSED' if self.is_missed() else 'met'}"

    def amount(self, value: float) -> str:
        return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f} {self.unit}"

    def line(self) -> str:
        beside = ratio = ""
        if self.other is not None:
            beside = f"{self.amount(self.other)} {self.other_name}"
            ratio = f"{1 / self.ratio():.1f}x" if self.times_faster else f"{self.ratio():.2f}"
        return (f"{self.label:40}{self.amount(self.value):>11}  {beside:22}{ratio:>8}  "
                f"{self.verdict()}").rstrip()
