"""The test vectors, read from the page that publishes them."""

import json
import re
from pathlib import Path

_PAGE = (Path(__file__).parents[2] / "docs/shuffle.md").read_text(encoding="utf-8")
VECTORS = json.loads(re.search(r"```json\n(.*?)```", _PAGE, re.DOTALL)[1])
