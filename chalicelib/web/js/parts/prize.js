import { h } from "../core/dom.js";
import { emblem } from "./art.js";

const GOODS = { bars: "bars", coins: "coins", vip_days: "vip", coffee: "coffee" };

/** What a prize holds, in the API's words. */
export const goods = ({ labels }) =>
  h(
    "ul.goods",
    Object.entries(GOODS).map(([field, picture]) => h("li", emblem(picture), labels[field])),
  );
