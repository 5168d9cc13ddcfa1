from chalicelib.core.values import Value


class Seat(Value):
    number: int
    """From 0,
    clockwise."""
    name: str
    """Of whoever sits there."""


class Taken(Seat):
    name: str
    left: "Taken | None"
    """The next to play."""


def test_a_schema_describes_each_field_by_the_docstring_of_its_latest_declaration():
    fields = Taken.model_json_schema()["$defs"]["Taken"]["properties"]
    described = {name: field.get("description") for name, field in fields.items()}
    assert described == {"number": "From 0,\nclockwise.", "name": None, "left": "The next to play."}
