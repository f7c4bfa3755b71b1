"""What the user says about a file."""

from collections.abc import Sequence

from core.base import Frozen
from core.data.columns import Role, find_name


class Choices(Frozen):
    """Everything but the outcome is inferred when left unsaid."""

    outcome: str
    positive: tuple[str, ...] = ()
    roles: tuple[tuple[str, Role], ...] = ()
    orders: tuple[tuple[str, tuple[str, ...]], ...] = ()
    eligibility: tuple[str, ...] = ()
    negatives_callable: bool | None = None
    decimal: str | None = None

    def following(self, earlier: "Choices", names: Sequence[str]) -> "Choices":
        """With whatever these leave unsaid as it was said before, for a file with the columns `names`.

        Otherwise a new extract would quietly bring back a column that was ignored because it leaks.
        """
        if find_name(self.outcome, names) != find_name(earlier.outcome, names):
            return self
        said_roles = {role for _, role in self.roles}
        said_names = {find_name(name, names) for name, _ in self.roles}
        kept = (
            (name, role)
            for name, role in earlier.roles
            if role not in said_roles and find_name(name, names) not in {None, *said_names}
        )
        unsaid = {
            field: getattr(earlier, field)
            for field in ("positive", "eligibility", "negatives_callable")
            if getattr(self, field) in (None, ())
        }
        orders = self.orders or tuple(order for order in earlier.orders if find_name(order[0], names))
        return self.model_copy(update={**unsaid, "roles": (*self.roles, *kept), "orders": orders})
