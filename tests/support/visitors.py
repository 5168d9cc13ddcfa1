"""People at browsers: what they load, what goes wrong for them, and a line that can be cut."""

import json

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1280, "height": 800}
PATIENCE_MS = 30_000

expect.set_options(timeout=PATIENCE_MS)


class Visitor:
    def __init__(self, browser, site, player=None, **options):
        usual = {"viewport": PHONE, "locale": "en", "timezone_id": "UTC", "reduced_motion": "reduce"}
        self.site = site
        self.context = browser.new_context(**usual | options)
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self._logged, self._forgiven = [], []
        self.page.on("console", lambda said: said.type == "error" and self._logged.append(said.text))
        self.page.on("pageerror", lambda error: self._logged.append(str(error)))
        if player:
            tokens = json.dumps(json.dumps({"access": site.issuer.player_token(player)}))
            self.page.add_init_script(f"sessionStorage['masters.tokens'] ??= {tokens}")

    def open(self, route, shows="> :not(.loading, noscript)"):
        self.page.goto(f"{self.site.url}/#/{route}")
        expect(self.page.locator(f"main:not([aria-busy]) {shows}").first).to_be_attached()
        return self.page

    def forgive(self, *statuses):
        """Chromium logs every refused or failed request, also those that a test asks for."""
        self._forgiven += map(str, statuses)

    @property
    def errors(self):
        """The console reports a request some time after the page has dealt with it, so this filters late."""
        return [text for text in self._logged if not any(each in text for each in self._forgiven)]

    def axe_findings(self):
        violations = Axe().run(self.page, options={"resultTypes": ["violations"], "preload": False})
        return [
            (found["id"], found["nodes"][0]["html"], found["nodes"][0]["failureSummary"])
            for found in violations.response["violations"]
        ]

    def scrolls_sideways(self):
        return self.page.evaluate("document.documentElement.scrollWidth > innerWidth")


class Line:
    """Stands between a page and the engine. Make it before the page is opened."""

    def __init__(self, page):
        self.up = True
        self.loses = lambda message: False
        self.sent = []
        self.urls = []
        self._ends = []
        page.route_web_socket("**/v1/tables/**", self._connect)

    def cut(self):
        self.up = False
        while self._ends:
            self._ends.pop().close(code=4000)

    def _connect(self, near):
        if not self.up:
            return near.close(code=4000)
        far = near.connect_to_server()
        self.urls.append(near.url)
        self._ends += [near, far]

        def forward(text):
            self.sent.append(json.loads(text))
            if not self.loses(self.sent[-1]):
                far.send(text)

        return near.on_message(forward)


def until(page, condition):
    """Wait for something outside the page. Playwright's handlers run only while it is being called."""
    for _ in range(PATIENCE_MS // 50):
        if condition():
            return
        page.wait_for_timeout(50)
    raise AssertionError("It never happened.")
