"""What a call of a library's function or method changes and returns, told by its name."""

from typing import TYPE_CHECKING

from featdojo.evaluator.notebook import libraries
from featdojo.evaluator.notebook.cells import OUTSIDE
from featdojo.evaluator.notebook.heap import NOTHING, Arguments, Value, new
from featdojo.evaluator.notebook.state import GLOBALS
from featdojo.evaluator.notebook.wording import GETS_DATA

if TYPE_CHECKING:
    from featdojo.evaluator.notebook.calls import Calls


def call_function(flow: "Calls", path: str, arguments: Arguments) -> Value:
    module, _, name = path.rpartition(".")
    if libraries.reaches_outside(path):
        what = "a magic or the shell" if name == OUTSIDE else f"`{path.removeprefix('builtins.')}`"
        flow.block(f"{GETS_DATA} {what}")
        return new(is_external=True, is_callable=path.endswith(libraries.UNPICKLERS))
    if path in libraries.DYNAMIC or (path == "builtins.vars" and not arguments.values):
        return _lose_track(flow, name)
    if module == GLOBALS and name in libraries.CHANGING_METHODS:
        flow.may_set_anything()
    if name in libraries.SETTINGS:
        flow.change([flow.library(path)])
    if path.startswith(("numpy.random.", "random.")) and name not in libraries.GENERATORS:
        flow.draw(module, wipes=name == "seed")
    if libraries.changes_first_argument(path) or (
        arguments.is_discarded and libraries.is_called_for_its_effect(path)
    ):
        _change_first_argument(flow, arguments)
    result = _result(flow, name, arguments.first, arguments, _output(name, arguments, offset=0))
    if not libraries.is_installed(path):  # for all we know, it makes a function
        result |= new(is_callable=True, is_wrapper=True)
    return result


def call_method(flow: "Calls", receiver: Value, name: str, arguments: Arguments) -> Value:
    is_external = bool(receiver) and all(thing.is_external for thing in receiver)
    if is_external and name in ("score", "explain", "copy"):  # the task runs code elsewhere
        return new(is_external=True)
    if name in libraries.FITTING_METHODS or name in ("set_params", "set_output"):
        inside = flow.budget.reachable(receiver, through_code=False)
        flow.change(receiver | {t for t in inside if t.is_callable and not t.is_code})
    if name == "shuffle":  # a random generator's
        _change_first_argument(flow, arguments)
    if name in libraries.CHANGING_METHODS or arguments.may_be(True, "inplace"):
        stored = flow.budget.union(arguments.values)
        if name in ("extend", "update"):  # they take the items, which may be pairs
            items = flow.budget.parts(stored)
            stored = flow.budget.union([items, flow.budget.parts(items), *arguments.named.values()])
        flow.store_in(receiver, stored)
    elif name not in libraries.ONLY_STORING:
        flow.call_all(frozenset(t for t in receiver if t.is_callable), arguments)
    is_reduction = name in ("min", "max")  # unlike the functions, which pick one of the items
    output = _output(name, arguments, offset=1)
    return _result(flow, "" if is_reduction else name, receiver, arguments, output)


def _change_first_argument(flow: "Calls", arguments: Arguments) -> None:
    first = arguments.first
    changed = first | flow.budget.parts(first) if arguments.is_spread else first
    flow.store_in(changed, flow.budget.union(arguments.values[1:]))


def _output(name: str, arguments: Arguments, offset: int) -> Value:
    """The array that NumPy is to write into. `offset` is 1 if a receiver is its first argument."""
    position = libraries.OUTPUT_POSITIONS.get(name, -1) - offset
    if 0 <= position < len(arguments.positional) and not (offset and name in libraries.UFUNCS):
        return arguments.positional[position]
    given = arguments.named.get("out") or arguments.named.get("output", NOTHING)
    return given.union(*(thing.holds for thing in given if thing.is_container))


def _result(flow: "Calls", name: str, first: Value, arguments: Arguments, output: Value) -> Value:
    given = flow.budget.union(arguments.values)
    flow.change(output)
    is_in_place = arguments.may_be(False, "copy") or arguments.may_be(True, *libraries.OVERWRITING)
    if is_in_place and name not in libraries.CONVERSIONS:
        flow.change(first)
    if name in libraries.HIDDEN_DRAWS and "random_state" not in arguments.named:
        flow.draw("numpy.random")
    if libraries.makes_a_callable(name):
        return new(given, is_callable=True, is_wrapper=name in libraries.WRAPPERS)
    if name == "deepcopy" and any(thing.is_callable for thing in first):
        return new(first, is_callable=True)
    if name in libraries.PLAIN_RESULTS:
        return NOTHING
    if name not in libraries.ONLY_STORING:
        data = frozenset(thing for thing in first | given if not thing.is_callable)
        flow.call_all(given - data, Arguments([data]))
    if name in libraries.RETURNING_SELF:
        return first
    if output or is_in_place or name in libraries.VIEWS:
        default = given if name in ("get", "setdefault", "getattr") else NOTHING
        return (output or flow.budget.parts(first)) | default | new()
    if name in libraries.CONTAINERS:
        return _container(flow, name, first | given, arguments)
    return new(is_stream=name in libraries.GENERATORS)


def _container(flow: "Calls", name: str, given: Value, arguments: Arguments) -> Value:
    items = flow.budget.union([*(thing.holds for thing in given), *arguments.named.values()])
    if name in ("dict", "OrderedDict", "chain"):  # they unpack one level more
        items |= flow.budget.parts(items)
    if name in libraries.ROW_BY_ROW:
        items |= flow.budget.parts(given)
    if name == "fromkeys":  # its argument itself is the item
        items |= given
    if name in libraries.ITERATORS:  # it yields the items, or new tuples of them
        return new(items | new(items), is_stream=True, is_container=True)
    return new(items)


def _lose_track(flow: "Calls", name: str) -> Value:
    flow.block(f"uses `{name}()`, so there is no telling what it needs or sets")
    if flow.in_judge:
        flow.statement.missing[f"{name}()"] = flow.place
    if name == "exec":
        flow.may_set_anything()
    gives_globals = name == "globals" or (name in ("locals", "vars") and flow.is_at_top_level)
    return frozenset([flow.library(GLOBALS if gives_globals else "builtins.object")])
