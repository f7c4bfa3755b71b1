"""What is kept of a trained model besides its predictions."""

from collections.abc import Iterator

from core.base import Frozen
from core.data.conditions import Condition, Criterion


class Reliance(Frozen):
    label: str
    shift: float
    """The mean absolute change in risk."""
    direction: str


class Node(Frozen):
    """A node of a tree, with the real people that it holds."""

    condition: Criterion | None
    """What leads here from its parent."""
    people: int
    classes: tuple[int, ...]
    cases: int
    children: tuple["Node", ...] = ()

    @property
    def labelled(self) -> int:
        return sum(self.classes)

    @property
    def levels(self) -> int:
        return 1 + max((child.levels for child in self.children), default=0)

    def walk(self, above: tuple[Criterion, ...] = ()) -> Iterator[tuple["Node", tuple[Criterion, ...]]]:
        """Every node, depth first, with the conditions that select its people."""
        if self.condition is not None:
            above = (*(c for c in above if not _implies(self.condition, c)), self.condition)
        yield self, above
        for child in self.children:
            yield from child.walk(above)


class Findings(Frozen):
    problem: str = ""
    """Why it could not be trained."""
    sampled_rows: int | None = None
    """How many rows each fold learned from, where that was a sample."""
    reliance: tuple[Reliance, ...] = ()
    tree: Node | None = None
    lower_is_riskier: bool = False
    """Of a model's one column."""


def _implies(later: Criterion, earlier: Criterion) -> bool:
    """On one path, a later cut in the same direction is always the tighter one."""
    new, old = (c if isinstance(c, Condition) else c.any_of[0] for c in (later, earlier))
    return new.column == old.column and (new.op == "=" or new.op == old.op != "!=")
