"""Keeps the module paths of release 1.0 importable, for programs written against it. Ours use none."""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

ROOT = "chalicelib."
MOVED = {
    "advance": "tournament.advance",
    "agenda": "core.agenda",
    "api": "api.routing",
    "aws": "core.aws",
    "bracket": "tournament.workflow",
    "bracket.calls": "tournament.workflow.table_notices",
    "bracket.capacity": "tournament.workflow.engine_scaling",
    "bracket.definition": "tournament.workflow.state_machine",
    "bracket.settling": "tournament.workflow.settlement",
    "calendar": "core.calendar",
    "errors": "core.errors",
    "events": "core.events",
    "files": "cli.files",
    "finals": "tournament.finals",
    "finals.course": "tournament.finals.transitions",
    "finals.order": "tournament.finals.order_and_cut",
    "finals.stages": "tournament.finals.rounds",
    "intake": "tournament.intake api.routes.events",
    "letters": "tournament.emails",
    "letters.letter": "tournament.emails.layout",
    "letters.seats": "tournament.emails.invitations",
    "letters.start": "tournament.emails.start_time",
    "openapi": "api.openapi",
    "openapi.errors": "api.routing api.routes.index core.errors",
    "openapi.routes": "api.routes.index",
    "ops.changes": "ops.base ops.event_changes ops.season_changes ops.service_changes",
    "outbox": "tournament.outbox",
    "outbox.rewards": "tournament.outbox.rewards tournament.prizes.tiers",
    "outbox.routes": "api.routes.rewards",
    "players": "tournament.players",
    "prizes": "tournament.prizes",
    "prizes.table": "tournament.prizes.tiers",
    "qualifying": "tournament.qualifying",
    "qualifying.closing": "tournament.qualifying.seal",
    "qualifying.replies": "tournament.qualifying.listings",
    "qualifying.routes": "api.routes.standings",
    "qualifying.standing": "tournament.qualifying.own_standing",
    "record": "tournament.record",
    "record.progress": "api.screens.finals",
    "record.routes": "api.routes.finals",
    "record.shape": "tournament.record.models",
    "roster": "tournament.roster",
    "roster.news": "tournament.situation.news",
    "roster.replies": "tournament.roster.answers",
    "roster.routes": "api.routes.roster",
    "roster.week": "tournament.roster.deadlines",
    "screens": "api.screens",
    "screens.headlines": "tournament.situation.headlines",
    "screens.honours": "api.screens.profile",
    "screens.live": "api.screens.live_tables",
    "screens.routes": "api.routes.screens",
    "screens.situation": "tournament.situation.model",
    "screens.store": "tournament.situation.store",
    "seasons": "core.seasons",
    "settings": "core.settings",
    "system": "core.system",
    "values": "core.values",
    "whist.good_bot": "whist.bots.good_bot",
    "whist.guessing": "whist.bots.guessing",
    "whist.masks": "whist.bots.masks",
    "whist.playout": "whist.bots.playout",
    "whist.quick_bot": "whist.bots.quick_bot",
    "words": "core.i18n",
}
"""Old path to new, or to several if the module was split. A folder takes its other modules along."""


class MovedModules(MetaPathFinder, Loader):
    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        # `api` was a module and is a folder now, which answers for the old names itself.
        paths = [] if fullname.startswith(f"{ROOT}api") else new_paths(fullname)
        if not (paths and (new := find_spec(paths[0]))):
            return None
        return ModuleSpec(fullname, self, is_package=new.submodule_search_locations is not None)

    def exec_module(self, module: ModuleType) -> None:
        *others, last = map(import_module, new_paths(module.__name__))
        if others:
            for part in (last, *others):
                vars(module).update({name: each for name, each in vars(part).items() if name[0] != "_"})
        elif not hasattr(last, "__path__"):
            sys.modules[module.__name__] = last


def new_paths(old: str) -> list[str]:
    if not old.startswith(ROOT):
        return []
    path = old.removeprefix(ROOT)
    if path in MOVED:
        return [ROOT + new for new in MOVED[path].split()]
    folder, _, module = path.partition(".")
    return [f"{ROOT}{MOVED[folder]}.{module}"] if folder in MOVED else []


def released_names(old: str) -> Callable[[str], Any]:
    """The `__getattr__` of a folder that has taken a moved module's path."""

    def look_up(name: str) -> Any:
        if name.startswith("__") or find_spec(f"{old}.{name}"):
            raise AttributeError(name)
        return getattr(import_module(new_paths(old)[0]), name)

    return look_up
