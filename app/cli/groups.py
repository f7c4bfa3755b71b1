"""Options that several commands take together. Typer has no groups of its own."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any

Command = Callable[..., None]


def with_options(**groups: Callable[..., object]) -> Callable[[Command], Command]:
    """Each named parameter of the command gives way to those of its group, and is passed what they make."""
    parts = {name: signature(make).parameters for name, make in groups.items()}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            made = {name: groups[name](**{key: given.pop(key) for key in parts[name]}) for name in groups}
            command(**given, **made)

        own = signature(command).parameters
        options = [
            option.replace(kind=Parameter.KEYWORD_ONLY)
            for name in own
            for option in parts.get(name, {name: own[name]}).values()
        ]
        # The help gives a command's own options before those that it shares.
        options.sort(key=lambda option: option.name not in own and option.default is not Parameter.empty)
        run.__signature__ = Signature(options)  # type: ignore[attr-defined]
        run.__annotations__ = {option.name: option.annotation for option in options}
        return run

    return decorate
