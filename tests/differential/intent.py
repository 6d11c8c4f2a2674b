"""The table of docs/advice.md, written a second time, to judge orders by.

It knows nothing of the search. An order is judged by where each member lies before and after.
"""
import itertools
from dataclasses import dataclass, field


@dataclass
class Member:
    name: str
    offset: int  # in bytes, in the present order
    signs: set = field(default_factory=set)
    # "short array": it is, or ends in, an array of one element or none
    # "record", "empty array", "aligned", "hot", "nontrivial", "kept"


def broken_rule(members, order, new_offsets, is_c, line=64):
    """Names a rule that `order`, a list of indices into `members`, breaks; or returns None."""
    last = len(members) - 1
    if "short array" in members[last].signs and order[last] != last:
        return "a trailing array moved"
    if is_c and "record" in members[0].signs and order[0] != 0:
        return "a first struct moved"
    for index, member in enumerate(members):
        if member.signs & {"empty array", "aligned", "kept"} and \
                set(order[:order.index(index)]) != set(range(index)):
            return f"a member crossed {member.name}"
    nontrivial = [index for index in order if "nontrivial" in members[index].signs]
    if nontrivial != sorted(nontrivial):
        return "members with constructors changed their order"
    hot = [index for index in order if "hot" in members[index].signs]
    for a, b in itertools.combinations(hot, 2):
        before = abs(members[a].offset - members[b].offset)
        if before >= line > abs(new_offsets[a] - new_offsets[b]):
            return f"{members[a].name} and {members[b].name} came within a cache line"
    return None


def after_moves(names, moves):
    """The names in the order that the moves of a proposal give."""
    names = list(names)
    for move in moves:
        names.remove(move["member"])
        names.insert(names.index(move["after"]) + 1 if move["after"] else 0, move["member"])
    return names
