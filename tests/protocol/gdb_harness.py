"""A client of GDB's remote protocol, and servers to try it on."""
import re
import socket
import subprocess
import time
from xml.etree import ElementTree

from harness import VBLANK, CommandTest


def frame(body):
    return b"$%s#%02x" % (body, sum(body) % 256)


class Remote:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=120)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream = self.socket.makefile("rb")

    def close(self):
        self.stream.close()
        self.socket.close()

    def send(self, body):
        self.socket.sendall(frame(body.encode("latin-1")))
        assert self.stream.read(1) == b"+"

    def receive(self):
        data = b""
        while data[-3:-2] != b"#":
            byte = self.stream.read(1)
            assert byte, f"the connection was closed after {data}"
            data += byte
        assert data == frame(data[1:-3]), data
        return data[1:-3].decode("latin-1")

    def ask(self, body):
        self.send(body)
        return self.receive()

    def is_closed(self):
        try:
            return self.stream.read() == b""
        except ConnectionResetError:
            return True

    def registers(self):
        """The number of each register by name, from a description that is read in pieces."""
        xml = ""
        while (piece := self.ask(f"qXfer:features:read:target.xml:{len(xml):x},200"))[0] == "m":
            xml += piece[1:]
        return {row.get("name"): int(row.get("regnum")) for row in ElementTree.fromstring(xml + piece[1:]).iter("reg")}


class GdbTest(CommandTest):
    flags = ("--gdb-port=0",)

    def start_server(self, *flags, **options):
        return super().start_server(*flags, stderr=subprocess.DEVNULL, **options)

    def status(self):
        return self.call("get_server_status")["gdb"]

    def wait_for(self, state):
        for _ in range(6000):
            if self.status()["state"] == state:
                return
            time.sleep(0.01)
        self.fail(f"the GDB server never came to be {state}")

    def connect(self, port=None):
        remote = Remote(port or self.status()["port"])
        self.addCleanup(remote.close)
        return remote

    def start_run(self, *words):
        """The process of a `vblank run`, and its port."""
        process = subprocess.Popen([VBLANK, "run", *words, "--gdb-port=0"], cwd=self.folder, env=self.environment,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process, int(re.search(r"127.0.0.1:(\d+)", process.stderr.readline())[1])
