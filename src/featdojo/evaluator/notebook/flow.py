"""Walks through code as Python would, without running it, to learn what it reads and changes.

Both sides of each branch are taken, each loop twice, and a call goes into the function's body.
"""

import ast
from typing import Any

from featdojo.evaluator.notebook import libraries
from featdojo.evaluator.notebook.calls import Calls
from featdojo.evaluator.notebook.cells import OUTSIDE
from featdojo.evaluator.notebook.heap import (
    NOTHING,
    Arguments,
    Change,
    Function,
    Scope,
    Thing,
    Value,
    new,
)

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Flow(Calls):
    def visit(self, node: ast.AST | None) -> Value:
        """What an expression may be. Statements give nothing."""
        self.budget.spend()
        if node is None or isinstance(node, ast.Constant):
            return NOTHING
        self.frame.line = getattr(node, "lineno", self.frame.line)
        visitor = getattr(self, f"visit_{type(node).__name__}", self._visit_children)
        return visitor(node) or NOTHING

    def _visit_all(self, nodes: Any) -> Value:
        return self.budget.union([self.visit(node) for node in nodes])

    def _visit_children(self, node: ast.AST) -> None:
        self._visit_all(ast.iter_child_nodes(node))

    def _maybe(self, *blocks: Any) -> Value:
        values = []
        for block in blocks:
            with self.branch():
                values.append(self._visit_all(block))
        return self.budget.union(values)

    # Expressions

    def visit_Name(self, node: ast.Name) -> Value:
        value = self.read(node.id)
        self.run_hidden_methods(value)
        return value

    def visit_Attribute(self, node: ast.Attribute) -> Value:
        return self.attribute(self.visit(node.value), node.attr)

    def visit_Subscript(self, node: ast.Subscript) -> Value:
        value = self.visit(node.value)
        self.visit(node.slice)
        if any(thing.path.startswith("numpy.") for thing in value):  # such as np.r_[1, 2]
            value |= new()
        if isinstance(node.slice, ast.Slice):  # a view of an array, or a new list
            views = frozenset(thing for thing in value if not thing.is_container)
            return views | _container(self.budget.union(thing.holds for thing in value))
        return self.budget.parts(value)

    def visit_Starred(self, node: ast.Starred) -> Value:
        return self.budget.parts(self.visit(node.value))

    def visit_List(self, node: ast.List | ast.Tuple | ast.Set) -> Value:
        items = self._visit_all(node.elts)
        if isinstance(node, ast.Tuple) and not items:
            return NOTHING
        return _container(items)

    visit_Tuple = visit_Set = visit_List

    def visit_Dict(self, node: ast.Dict) -> Value:
        keys = self._visit_all(node.keys)
        pairs = zip(node.keys, map(self.visit, node.values), strict=True)
        values = [value if key else self.budget.parts(value) for key, value in pairs]
        return _container(self.budget.union([*values, (key for key in keys if key.function)]))

    def visit_BinOp(self, node: ast.expr) -> Value:
        operands = []
        while isinstance(node, ast.BinOp):  # a long sum is no deep nesting
            operands.append(node.right)
            node = node.left
        return self._computed(self._visit_all([node, *reversed(operands)]))

    def visit_UnaryOp(self, node: ast.UnaryOp | ast.Compare) -> Value:
        return self._computed(self._visit_all(ast.iter_child_nodes(node)))

    visit_Compare = visit_UnaryOp

    def _computed(self, operands: Value) -> Value:
        items = self.budget.union(thing.holds for thing in operands)
        return new(items) if operands else NOTHING

    def visit_BoolOp(self, node: ast.BoolOp) -> Value:
        return self.visit(node.values[0]) | self._maybe(node.values[1:])

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Value:
        self._assign(node.target, value := self.visit(node.value))
        return value

    def visit_ListComp(self, node: Comprehension) -> Value:
        outer = self.frame.scope
        items = self.visit(node.generators[0].iter)
        self.frame.scope = Scope(outer)
        for inner in ast.walk(node):
            self.budget.spend()
            if isinstance(inner, ast.NamedExpr):
                self.frame.scope.shared[inner.target.id] = outer.shared.get(inner.target.id, outer)
        with self.branch():
            for number, loop in enumerate(node.generators):
                self._assign(
                    loop.target, self.budget.parts(self.visit(loop.iter) if number else items)
                )
                self._visit_all(loop.ifs)
            items = self._visit_all(
                [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
            )
        self.frame.scope = outer
        return new(items, is_container=True, is_stream=isinstance(node, ast.GeneratorExp))

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp

    def visit_Expr(self, node: ast.Expr) -> None:
        if isinstance(node.value, ast.Call):
            self.visit_Call(node.value, is_discarded=True)
        else:
            self.visit(node.value)

    def visit_Call(self, node: ast.Call, *, is_discarded: bool = False) -> Value:
        if isinstance(node.func, ast.Attribute):
            receiver, name = self.visit(node.func.value), node.func.attr
        else:
            receiver, name = self.visit(node.func), ""
        keywords = [(keyword.arg or "**", keyword.value) for keyword in node.keywords]
        arguments = Arguments(
            positional=[self.visit(argument) for argument in node.args],
            named={key: self.visit(value) for key, value in keywords},
            literals={key: v.value for key, v in keywords if isinstance(v, ast.Constant)},
            is_spread=any(isinstance(argument, ast.Starred) for argument in node.args),
            is_discarded=is_discarded,
        )
        self.frame.line = node.lineno
        if name:
            return self.call_method(receiver, name, arguments)
        return self.call(receiver, arguments)

    def visit_Await(self, node: ast.Await | ast.AsyncFor | ast.AsyncWith) -> None:
        if self.is_at_top_level:
            self.block("uses `await`, which only works in a notebook")
        if isinstance(node, ast.Await):
            self.visit(node.value)
        elif isinstance(node, ast.AsyncFor):
            self.visit_For(node)
        else:
            self._visit_children(node)

    visit_AsyncFor = visit_AsyncWith = visit_Await

    def visit_Yield(self, node: ast.Yield | ast.YieldFrom) -> None:
        value = self.visit(node.value)
        items = self.budget.parts(value) if isinstance(node, ast.YieldFrom) else value
        self.frame.returned.append(new(items, is_container=True, is_stream=True))

    visit_YieldFrom = visit_Yield

    # Assignments

    def _assign(self, target: ast.expr | None, value: Value) -> None:
        self.budget.spend()
        if isinstance(target, ast.Name):
            self.bind(target.id, value)
        elif isinstance(target, ast.Tuple | ast.List):
            for item in target.elts:
                self._assign(item, self.budget.parts(value))
        elif isinstance(target, ast.Starred):
            self._assign(target.value, _container(value))
        elif isinstance(target, ast.Attribute | ast.Subscript):
            owner, index = self.visit(target.value), getattr(target, "slice", None)
            self.visit(index)
            items = self.budget.parts(value) if isinstance(index, ast.Slice) else value
            self.store_in(owner, items)

    def visit_Assign(self, node: ast.Assign) -> None:
        match node:  # in `a, b = x, y`, each name gets its own value
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(items)) if len(targets) == len(items):
                pairs = list(zip(targets, map(self.visit, items), strict=True))
            case _:
                value = self.visit(node.value)
                pairs = [(target, value) for target in node.targets]
        for target, value in pairs:
            self._assign(target, value)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        self.visit(node.annotation)
        if node.value:
            self._assign(node.target, self.visit(node.value))

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        old, operand = self.visit(node.target), self.visit(node.value)
        old = frozenset(thing for thing in old if not thing.path)  # np.inf stays what it is
        lists = frozenset(thing for thing in old if thing.is_container)
        self.store_in(lists, self.budget.parts(operand))
        self.store_in(old, self.budget.union(thing.holds for thing in operand))
        self._assign(node.target, old or self._computed(operand))

    def visit_Delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            self.visit(target)
            self._assign(target, NOTHING)

    def visit_withitem(self, node: ast.withitem) -> None:
        manager = self.visit(node.context_expr)
        self._assign(node.optional_vars, manager | self.budget.parts(manager))

    def visit_Global(self, node: ast.Global | ast.Nonlocal) -> None:
        self.budget.spend(len(node.names))
        for name in node.names:
            is_global = isinstance(node, ast.Global) or self.frame.scope.parent is None
            self.frame.scope.shared[name] = self.globals if is_global else self.owner(name)

    visit_Nonlocal = visit_Global

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            package = self.library(alias.name.partition(".")[0])
            if "." in alias.name and not alias.asname:  # it adds a member to the package
                self.change([package])
            module = self.library(alias.name) if alias.asname else package
            self.bind(alias.asname or package.path, frozenset([module]))

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        module = node.module or ""
        if module == OUTSIDE:
            self.block("runs another file")
        package = self.library(module.partition(".")[0])
        if module == "sklearn.experimental":
            self.change([package])
        for alias in node.names:
            if alias.name == "*":
                known = module if libraries.is_installed(module) else ""
                self.star_imports.append((Change(self.statement, None), known))
            else:
                member = self.library(f"{module}.{alias.name}")
                self.bind(alias.asname or alias.name, frozenset([member]))
        if module.startswith("sklearn."):
            self.depend(package.latest, module)

    # Control flow

    def visit_If(self, node: ast.If) -> None:
        self.visit(node.test)
        self._maybe(node.body, node.orelse)

    def visit_While(self, node: ast.While) -> None:
        self.visit(node.test)
        self._loop(None, NOTHING, [*node.body, node.test])
        self._maybe(node.orelse)

    def visit_IfExp(self, node: ast.IfExp) -> Value:
        self.visit(node.test)
        return self._maybe([node.body], [node.orelse])

    def visit_For(self, node: ast.For | ast.AsyncFor) -> None:
        self._loop(node.target, self.budget.parts(self.visit(node.iter)), node.body)
        self._maybe(node.orelse)

    def _loop(self, target: ast.expr | None, items: Value, body: Any) -> None:
        """A second round meets what the first has left. Inner loops get theirs from the outer."""
        is_inner, self.frame.in_loop = self.frame.in_loop, True
        for _ in range(1 if is_inner else 2):
            with self.branch():
                self._assign(target, items)
                self._visit_all(body)
        self.frame.in_loop = is_inner

    def visit_Try(self, node: ast.Try | ast.TryStar) -> None:
        self._maybe([*node.body, *node.orelse], *([handler] for handler in node.handlers))
        self._visit_all(node.finalbody)

    visit_TryStar = visit_Try

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> None:
        if node.name:
            self.bind(node.name, NOTHING)
        self._visit_children(node)

    def visit_Match(self, node: ast.Match) -> None:
        subject = frozenset(self.budget.reachable(self.visit(node.subject)))
        for case in node.cases:
            with self.branch():
                for part in ast.walk(case.pattern):
                    if name := getattr(part, "name", None) or getattr(part, "rest", None):
                        self.bind(name, subject)
                self._visit_children(case)

    def visit_Return(self, node: ast.Return) -> None:
        self.frame.returned.append(self.visit(node.value))
        self.frame.may_be_skipped = True

    # Definitions

    def visit_Lambda(self, node: ast.Lambda | ast.FunctionDef | ast.AsyncFunctionDef) -> Value:
        spec = node.args
        positional = [*spec.posonlyargs, *spec.args]
        pairs = [
            *zip(reversed(positional), reversed(spec.defaults), strict=False),
            *zip(spec.kwonlyargs, spec.kw_defaults, strict=True),
        ]
        defaults = {parameter.arg: self.visit(default) for parameter, default in pairs}
        self._visit_all(filter(None, [*positional, *spec.kwonlyargs, spec.vararg, spec.kwarg]))
        scope = self.frame.scope
        if scope.is_class and scope.parent:  # a method does not see its class's variables
            scope = scope.parent
        function = Function(node, self.frame.cell, scope, defaults)
        held = self.budget.union(defaults.values())
        return new(held, is_callable=True, function=function)

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        self.visit(node.returns)
        self.bind(node.name, self._decorated(node, self.visit_Lambda(node)))

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        bases = self._visit_all([*node.bases, *(keyword.value for keyword in node.keywords)])
        outer, self.frame.scope = self.frame.scope, Scope(self.frame.scope, is_class=True)
        self._visit_all(node.body)
        members = {name: change.value for name, change in self.frame.scope.variables.items()}
        self.frame.scope = outer
        for base in bases:  # super() may reach what is overridden, so both count
            for name, member in (base.members or {}).items():
                self.budget.spend()
                members[name] = members.get(name, NOTHING) | member
        data = {t for value in members.values() for t in value if not t.is_callable} | bases
        made = Thing(data, is_callable=True, members=members, is_class=True)
        self.bind(node.name, self._decorated(node, frozenset([made])))

    def _decorated(self, node: Any, value: Value) -> Value:
        for decorator in map(self.visit, reversed(node.decorator_list)):
            own = frozenset(t for t in decorator if t.function or t.members is not None)
            value = self.call(own, Arguments([value])) if own else value  # a library's keeps it
        return value


def _container(items: Value) -> Value:
    return new(items, is_container=True)
