"""Whist Masters: the tournament backend. docs/architecture.md is the map."""

import sys

from chalicelib.core.moved_modules import MovedModules

sys.meta_path.insert(0, MovedModules())
