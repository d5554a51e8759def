import socket
import socketserver
import struct
import threading
from contextlib import suppress

import pytest
from playwright.sync_api import expect

from tests.support import pages
from tests.support.files import embrace_night, write_folder


class FlakyLine(socketserver.BaseRequestHandler):
    """Passes everything on to the site, but drops a marked request half-way through its body."""

    def handle(self):
        with socket.create_connection(self.server.site) as site, suppress(OSError):
            threading.Thread(target=self.answer, args=[site], daemon=True).start()
            left = None
            while data := self.request.recv(4096):
                if data.startswith(b"PUT"):
                    self.server.sent.append(data.split()[1])
                    left = 3 if self.server.mark and self.server.mark in data else None
                site.sendall(data)
                if left is not None and not (left := left - 1):
                    self.request.setsockopt(
                        socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
                    )
                    break
            site.shutdown(socket.SHUT_RDWR)

    def answer(self, site):
        with suppress(OSError):
            while data := site.recv(65536):
                self.request.sendall(data)
            self.request.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def line(page, site):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), FlakyLine) as server:
        server.daemon_threads, server.mark, server.sent = True, None, []
        server.site = ("127.0.0.1", int(site.url.rpartition(":")[2]))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_address[1]}/uploads/")
        yield server
        server.shutdown()


def test_a_dropped_folder_gets_a_summary(page, tmp_path):
    files = embrace_night(["empty"] * 3) | embrace_night(["empty"], prefix="OH_CA")
    folder = write_folder(
        tmp_path / "night", files | {"deeper/cut.tif": b"II*\0", "Thumbs.db": b"x"}
    )
    assert pages.drop(page, folder) == "3 files added; 2 files set aside; 1 file with a problem."
    expect(page.locator("#problems")).to_contain_text("night/deeper/cut.tif: the TIFF file is")
    expect(page.locator("#recognized tbody tr")).to_contain_text(["plasma bubbles", "nothing"])
    pages.audit(page)


def test_a_dropped_connection_is_tried_again(page, line, tmp_path):
    line.mark = b"_000600"
    page.locator("#folder").set_input_files(
        write_folder(tmp_path, embrace_night(["empty"] * 3, prefix="O6_BJL"))
    )
    expect(page.locator("#trouble")).to_contain_text("_000600.tif: the connection was lost")
    expect(page.locator("#sent-text")).to_contain_text("2 of 3 files")
    line.mark = None
    pages.press_button(page, "Try these again")
    assert pages.wait_for_outcome(page) == "3 files added."


def test_the_same_folder_again_sends_only_what_is_missing(page, line, tmp_path):
    line.mark = b"_000600"
    page.locator("#folder").set_input_files(
        write_folder(tmp_path, embrace_night(["empty"] * 3, prefix="O6_STR"))
    )
    expect(page.locator("#trouble")).to_be_visible()
    page.reload()
    line.mark, line.sent = None, []
    assert pages.choose_folder(page, tmp_path) == "3 files added."
    assert [b"_000600" in request for request in line.sent] == [True]
