"""A fitted tree as conditions in real units, which select exactly the people that the tree sends each way."""

import numpy as np

from core.base import Ints
from core.data.columns import Column
from core.data.conditions import Condition, Criterion, any_of, shortest_cut
from core.data.table import Table
from core.models.findings import Node
from core.models.tree import PrunedTree


def outline(tree: PrunedTree, people: Table) -> Node:
    leaf, classes = tree.leaves(people.matrix(tree.columns)), len(people.schema.outcome_column.levels)

    def describe(node: int, rows: Ints, condition: Criterion | None) -> Node:
        children: tuple[Node, ...] = ()
        if branches := tree.branches(node):
            test, low, high = branches
            goes_low = np.isin(leaf[rows], tree.beneath(low))
            if goes_low.all() or not goes_low.any():  # only made-up or earlier rows went the other way
                return describe(low if goes_low.any() else high, rows, condition)
            sides = rows[goes_low], rows[~goes_low]
            conditions = _conditions(people, tree.columns[test.slot], test.level, sides)
            children = tuple(map(describe, (low, high), sides, conditions))
        return Node(
            condition=condition,
            people=len(rows),
            classes=tuple(np.bincount(people.classes[rows] + 1, minlength=classes + 1)[1:].tolist()),
            cases=int(people.case[rows].sum()),
            children=children,
        )

    return describe(0, np.arange(len(people)), None)


def _conditions(
    people: Table, column: Column, level: int | None, sides: tuple[Ints, Ints]
) -> list[Criterion]:
    name, cells = column.name, people.frame[column.name]
    values = people.matrix([column])[:, 0] if column.levels else cells.to_numpy()
    low, high = known = [values[rows][~np.isnan(values[rows])] for rows in sides]
    if not len(low) or not len(high):
        return [Condition(column=name, op="known" if len(side) else "missing") for side in known]
    if level is not None or len(column.levels) == 2:
        chosen = column.levels[int(high[0])]
        other = Condition(column=name, op="!=", value=chosen)
        if low.min() == low.max():
            other = Condition(column=name, op="=", value=column.levels[int(low[0])])
        tests = [other, Condition(column=name, op="=", value=chosen)]
    else:
        cut = column.levels[int(low.max())] if column.levels else shortest_cut(low.max(), high.min())
        tests = [Condition(column=name, op="<=", value=cut), Condition(column=name, op=">", value=cut)]
    blank = Condition(column=name, op="missing")
    return [
        any_of([test, blank] if len(side) < len(rows) else [test])
        for test, side, rows in zip(tests, known, sides, strict=True)
    ]
