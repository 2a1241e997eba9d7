"""Finds the classes of a package, so that adding one takes one file."""

import inspect
import pkgutil
from importlib import import_module
from operator import attrgetter
from types import ModuleType
from typing import Any


def subclasses_in(package: ModuleType, base: type) -> dict[str, Any]:
    """The concrete subclasses of `base`, by their `name` and in the order of their `column`."""
    classes: set[Any] = {
        member
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
        for _, member in inspect.getmembers(import_module(module.name), inspect.isclass)
        if issubclass(member, base) and not inspect.isabstract(member)
    }
    return {member.name: member for member in sorted(classes, key=attrgetter("column", "name"))}
