"""Each comparison times Riskmap and then its peer, on the same table and the same cores."""

from dataclasses import dataclass

from benchmarks.measuring import shown

HEADER = "| Work | Riskmap | Peer | Its time | Ratio | Target | Also |\n" + "|---" * 7 + "|"


@dataclass(frozen=True)
class Ratio:
    work: str
    ours: float
    peer: str
    theirs: float
    target: float
    """How many times faster Riskmap should be."""
    remark: str = ""
    holds: bool = True
    """Whether the target's other condition, on size or on quality, is met."""

    def __str__(self) -> str:
        ratio = self.theirs / self.ours
        verdict = "" if ratio >= self.target and self.holds else ", **missed**"
        times = f"{ratio:,.{2 if ratio < 2 else int(ratio < 100)}f}×"
        cells = (
            self.work,
            shown(self.ours),
            self.peer,
            shown(self.theirs),
            times,
            f"{self.target:g}×{verdict}",
        )
        return f"| {' | '.join(cells)} | {self.remark} |"
