"""A server on a free loopback port, and clients for it."""
import http.client
import json
import os
import shutil
import socket
import subprocess
import time

from harness import BUILD, ROOT, VBLANK, Client, ServerTest

CLIENTS = ROOT / "tests/clients"
BOTH_TYPES = "application/json, text/event-stream"


def need_node(test, *programs):
    """Skips a test whose outside programs are missing; in CI that is a failure."""
    missing = [name for name in ("node", *programs) if not shutil.which(name)]
    if not missing and int(subprocess.check_output(["node", "--version"]).split(b".")[0][1:]) < 20:
        missing.append("node 20 or later")
    if not (CLIENTS / "node_modules/playwright-core").is_dir():
        missing.append("tests/clients/node_modules (make test installs it)")
    if missing:
        (test.fail if os.environ.get("CI") else test.skipTest)(f"a test that needs {' and '.join(missing)}")


def is_sanitized():
    return "VBLANK_SANITIZE:STRING=\n" not in (BUILD / "CMakeCache.txt").read_text()


def events_of(response):
    """The messages of an event stream, as they come."""
    return (json.loads(line[5:]) for line in response if line.startswith(b"data:"))


class HttpClient(Client):
    """The calls of the stdio client, each as a POST on one connection."""

    def __init__(self, port, **headers):
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=240)
        self.headers = {"Content-Type": "application/json", "Accept": BOTH_TYPES, **headers}
        self.last_id = 0

    def close(self):
        self.connection.close()

    def fetch(self, method, path, body=None, **headers):
        self.connection.request(method, path, body, {**self.headers, **headers})
        return self.connection.getresponse()

    def post(self, message, path="/mcp", **headers):
        """The status, and the body as JSON."""
        response = self.fetch("POST", path, message if isinstance(message, bytes) else json.dumps(message), **headers)
        return response.status, json.loads(response.read() or "null")

    def write(self, data):
        self.connection.request("POST", "/mcp", data, self.headers)

    def notify(self, method, params=None):
        assert self.post({"jsonrpc": "2.0", "method": method, "params": params or {}}) == (202, None)

    def reply_to(self, request_id):
        message = json.load(self.connection.getresponse())
        assert message["id"] == request_id, message
        return message

    def start_endless_run(self, **arguments):
        """The messages of a call that would take an hour, once it is under way."""
        arguments = {"frames": 200000, "turbo": False, "timeoutMs": 3600000, **arguments}
        self.send("tools/call", {"name": "advance_frame", "arguments": arguments, "_meta": {"progressToken": "run"}})
        messages = events_of(self.connection.getresponse())
        assert next(messages)["params"]["progressToken"] == "run"
        return messages


class HttpTest(ServerTest):
    """`client` is one client of `process`, whose working directory is `folder`."""

    program = VBLANK

    def command(self, *flags):
        return [self.program, "serve", f"--mcp-results-dir={self.results}", "--mcp-http", "--mcp-http-port=0", *flags]

    def start_server(self, *flags, cwd=None, **variables):
        """Its input is closed from the start."""
        process = self.process = subprocess.Popen(self.command(*flags), stdin=subprocess.DEVNULL, stderr=subprocess.PIPE,
                                                  text=True, cwd=cwd or self.folder, env={**self.environment, **variables})
        self.addCleanup(self.end_server, process)
        self.url = process.stderr.readline().split()[-1]
        self.port = int(self.url.split(":")[2].split("/")[0])
        return self.connect()

    def end_server(self, process):
        process.terminate()
        try:
            complaints = process.communicate(timeout=240)[1]
        finally:
            process.kill()
        self.assertEqual(process.returncode, 0, complaints)

    def restart(self, *flags, **options):
        self.client = self.start_server(*flags, **options)

    def connect(self, **headers):
        client = HttpClient(self.port, **headers)
        self.addCleanup(client.close)
        return client

    def open_socket(self, text=""):
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=240)
        self.addCleanup(connection.close)
        connection.sendall(text.encode())
        return connection

    def wait_until(self, condition):
        give_up = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), give_up)
            time.sleep(0.01)
