"""Drive JupyterLab in headless Chromium, as a learner would."""

import contextlib
import shutil

from playwright.sync_api import sync_playwright

from tests.lab_server import lab

NOTEBOOK = ".jp-NotebookPanel:not(.lm-mod-hidden)"
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PATIENCE_MS = 300_000


class Learner:
    def __init__(self, page, server):
        self.page, self.server = page, server
        self.cells = page.locator(f"{NOTEBOOK} .jp-CodeCell")
        self.errors = page.locator(f'{NOTEBOOK} [data-mime-type="application/vnd.jupyter.stderr"]')

    def open(self, lesson):
        self.page.goto(f"{self.server['url']}lab/tree/{lesson}?reset&token={self.server['token']}")
        self.cells.first.wait_for()
        self.wait_until_idle()

    def menu(self, title, item):
        self.page.get_by_role("menuitem", name=title, exact=True).click()
        self.page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()

    def wait_until_idle(self):
        idle = self.page.locator(f'{NOTEBOOK} .jp-Notebook-ExecutionIndicator[data-status="idle"]')
        queued = self.page.locator(f"{NOTEBOOK} .jp-InputPrompt", has_text="[*]")
        for _ in range(2):  # The kernel is idle for a moment between two messages.
            self.page.wait_for_timeout(400)
            queued.last.wait_for(state="detached", timeout=PATIENCE_MS)
            idle.wait_for(timeout=PATIENCE_MS)

    def run_all(self):
        self.menu("Run", "Run All Cells")
        self.wait_until_idle()

    def stop(self, times=1):
        for _ in range(times):
            self.page.locator(f'{NOTEBOOK} [data-command="notebook:interrupt-kernel"]').click()
        self.wait_until_idle()

    def save_restart_and_reload(self):
        with self.page.expect_response(
            lambda response: response.request.method == "PUT" and "/contents/" in response.url
        ):
            self.page.keyboard.press("ControlOrMeta+s")
        self.menu("Kernel", "Restart Kernel…")
        with self.page.expect_response(lambda response: "/restart" in response.url):
            self.page.locator(".jp-Dialog .jp-mod-accept").click()
        self.wait_until_idle()
        self.page.reload()
        self.cells.first.wait_for()
        self.wait_until_idle()

    def start(self, cell, source=None):
        """Run a cell, after typing `source` over what it holds."""
        cell.locator(".jp-InputArea .cm-content").click()
        if source is not None:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(source)
        self.page.keyboard.press("Control+Enter")

    def run(self, cell, source=None):
        self.start(cell, source)
        self.wait_until_idle()
        return cell.locator(".jp-OutputArea").first.inner_text()


@contextlib.contextmanager
def learner(folder, scratch, theme="JupyterLab Light"):
    settings = scratch / "CONFIG" / "lab" / "user-settings" / "@jupyterlab"
    for name, text in {
        "apputils-extension/themes": f'{{"theme": "{theme}"}}',
        "apputils-extension/notification": '{"fetchNews": "false"}',
        "notebook-extension/tracker": '{"windowingMode": "none"}',  # Render cells off screen too.
    }.items():
        path = settings / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    with lab(folder, scratch) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS
        )
        yield Learner(browser.new_page(viewport={"width": 1366, "height": 900}), server)
        browser.close()
