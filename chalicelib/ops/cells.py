"""How a report's rows are shown, on the operator's page and in the terminal."""

from collections.abc import Mapping, Sequence


def columns_of(rows: Sequence[Mapping[str, object]]) -> list[str]:
    """Leave out any column that is empty in every row."""
    return [name for name in rows[0] if any(row[name] not in (None, "") for row in rows)]


def cell_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    return "" if value is None else str(value)
