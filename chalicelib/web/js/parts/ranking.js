// The one table of places that the standings, the weeks and the weekend all use.

import { h, unseen } from "../core/dom.js";
import { t } from "../core/i18n.js";
import { person, placeBadge } from "./people.js";

/**
 * `columns` are `[heading, valueOf, look]`. `note(row)` goes under a name, `cut(row)` is a line under
 * that row, and the row of the player `you` stands out.
 */
export function ranking(rows, columns, { you, note, cut } = {}) {
  const line = (row) => {
    const [words, parting] = [note?.(row), cut?.(row)];
    return [
      h(
        "tr",
        { class: row.player_id === you && "you", "aria-current": row.player_id === you },
        h("td", placeBadge(row.place)),
        h("th.who", { scope: "row" }, person(row), words && h("small", words)),
        columns.map(([, valueOf, look]) => h("td", { class: look }, valueOf(row))),
      ),
      parting && h("tr.cut", h("td", { colspan: columns.length + 2 }, h("span", parting))),
    ];
  };
  return h(
    "table.ranking",
    h(
      "thead",
      h(
        "tr",
        h("th", { scope: "col" }, unseen(t("column.place"))),
        h("th.who", { scope: "col" }, t("column.player")),
        columns.map(([heading, , look]) =>
          h("th", { scope: "col", class: look?.includes("wide") && "wide" }, heading),
        ),
      ),
    ),
    h("tbody", rows.map(line)),
  );
}
