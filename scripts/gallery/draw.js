// Runs inside the web client, and draws one player's screens with the client's own code.
async ({ me, banner }) => {
  const [{ h }, { setServerTime }, { seatPanel }, { bannerCard }, { placePanels }, { afterwards }] = await Promise.all(
    ["core/dom", "core/time", "screens/seat", "screens/home", "screens/place", "table/live"].map(
      (name) => import(`/js/${name}.js`),
    ),
  );
  setServerTime(me.server_time);
  const { seat } = me;
  const hasPlayed = seat.weekend?.place_text && !seat.your_table;
  const parts = {
    card: seatPanel(seat),
    banner: banner && bannerCard(banner),
    "game over": hasPlayed && afterwards(seat),
    standings: !seat.weekend && h("div.stack", placePanels(me, null)),
  };
  const main = document.getElementById("main");
  for (const id of ["top", "sandbox"]) document.getElementById(id)?.remove();
  main.replaceChildren(h("div.column", Object.values(parts)));
  const isCutOff = (element) =>
    element.clientWidth > 1 && element.scrollWidth > element.clientWidth + 1 && !element.matches("bdi, .avatar, svg");
  return {
    texts: Object.entries(parts)
      .filter(([, part]) => part)
      .map(([name, part]) => [name, part.innerText.replace(/\n+/g, " | ")]),
    cut_off: [...main.querySelectorAll("*")].filter(isCutOff).map((element) => element.textContent),
  };
}
