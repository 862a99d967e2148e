"""Streamable HTTP: messages, streams, guards, limits and the end."""
import base64
import json
import signal
import subprocess

from harness import modern
from http_harness import HttpTest, events_of

DEMO = "builtin:nes-demo"
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


def modern_headers(method, name=None):
    return {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": method, **({"Mcp-Name": name} if name else {})}


class Messages(HttpTest):
    def error(self, message, **headers):
        status, reply = self.client.post(message, **headers)
        return status, reply["error"]["code"]

    def test_requests_notifications_and_batches(self):
        self.assertEqual(self.client.request("initialize", {"protocolVersion": "2025-06-18"})["result"]["protocolVersion"], "2025-06-18")
        self.client.notify("notifications/initialized")
        calls = [("load_rom", {"path": DEMO, "slot": "new"}), ("advance_frame", {"frames": 7})]
        batch = [{**PING, "id": name, "method": "tools/call", "params": {"name": name, "arguments": given}} for name, given in calls]
        self.assertEqual([reply["id"] for reply in self.client.post(batch)[1]], ["load_rom", "advance_frame"])
        status = self.call("get_server_status")
        self.assertEqual((status["frame"], status["httpUrl"], status["viewerUrl"]), (7, self.url, None))
        self.assertEqual(json.load(self.client.fetch("POST", "/mcp", iter([b'{"jsonrpc":"2.0","id":1,', b'"method":"ping"}'])))["result"], {})

    def test_faults_have_their_statuses(self):
        for body in (b"", b"{", b"[" * 100000):
            self.assertEqual(self.error(body), (400, -32700))
        self.assertEqual(self.error({"id": 1}), (400, -32600))
        self.assertEqual(self.error({**PING, "method": "dance"}), (200, -32601))
        self.assertEqual(self.error(PING, **{"MCP-Protocol-Version": "1999-01-01"}), (400, -32022))
        self.assertEqual(self.error(PING, **modern_headers("ping")), (400, -32602))
        self.assertEqual(self.error({**PING, "params": modern()}, **modern_headers("ping")), (404, -32601))
        for method, path, status in [("GET", "/mcp", 405), ("DELETE", "/mcp", 405), ("GET", "/", 404), ("GET", "/../etc", 404)]:
            self.assertEqual(self.connect().fetch(method, path).status, status)

    def test_modern_headers_must_agree_with_the_body(self):
        message = {**PING, "method": "tools/call", "params": modern(name="list_slots")}
        for headers in ({}, modern_headers("tools/list", "list_slots"), modern_headers("tools/call"), modern_headers("tools/call", "stop")):
            self.assertEqual(self.error(message, **headers), (400, -32020))
        for name in ("list_slots", f"=?base64?{base64.b64encode(b'list_slots').decode()}?="):
            self.assertEqual(self.client.post(message, **modern_headers("tools/call", name))[1]["result"]["resultType"], "complete")

    def test_progress_comes_as_events_to_a_client_that_takes_them(self):
        self.call("load_rom", path=DEMO)
        params = {"name": "advance_frame", "arguments": {"frames": 10, "turbo": False}, "_meta": {"progressToken": 5}}
        message = {**PING, "method": "tools/call", "params": params}
        *reports, reply = events_of(self.client.fetch("POST", "/mcp", json.dumps(message)))
        self.assertEqual(({report["params"]["total"] for report in reports}, reply["result"]["isError"]), ({10}, False))
        self.assertFalse(self.client.post(message, Accept="application/json")[1]["result"]["isError"])

    def test_an_event_waits_for_the_next_call_on_its_slot(self):
        self.call("load_rom", path=DEMO, slot="other")
        self.call("load_rom", path=DEMO, slot="mine")
        self.call("set_breakpoints", breakpoints=[{"callbackType": "exec", "startAddress": "main_loop"}])
        self.call("resume")
        events = []
        self.wait_until(lambda: events.extend(self.call("get_input").get("serverEvents", [])) or events)
        self.assertEqual((events[0]["event"], events[0]["slot"]), ("breakpoint_hit", "mine"))
        self.assertNotIn("serverEvents", self.call("get_input", slot="other"))


class Sharing(HttpTest):
    def setUp(self):
        super().setUp()
        self.call("load_rom", path=DEMO)

    def test_a_long_call_holds_up_only_its_slot_and_stop_ends_nothing(self):
        messages = self.connect().start_endless_run()
        self.connect().start("load_rom", path=DEMO)
        self.assertFalse(self.call("stop")["stopped"])
        self.assertEqual(len(self.call("list_slots")["slots"]), 1)
        self.call("load_rom", path=DEMO, slot="second")
        self.advance(5, slot="second")
        self.assertEqual([call["tool"] for call in self.call("get_server_status")["runningCalls"]], ["advance_frame"])
        self.call("pause", slot="default")
        self.assertIn('"stopReason":"paused"', list(messages)[-1]["result"]["content"][0]["text"])

    def test_a_client_that_vanishes_frees_its_slot(self):
        leaver = self.connect()
        leaver.start_endless_run()
        leaver.close()
        self.advance(1, timeoutMs=200000)

    def test_cancelling_spares_a_call_that_might_be_anothers(self):
        self.call("clone_slot", name="twin")
        first, second = (self.connect().start_endless_run(slot=slot) for slot in ("default", "twin"))
        self.client.notify("notifications/cancelled", {"requestId": 1})
        for _ in range(3):
            next(first), next(second)
        self.call("pause", slot="twin")
        self.client.notify("notifications/cancelled", {"requestId": 1})
        self.assertEqual([message for message in first if "id" in message], [])

    def test_slow_clients_hold_nobody_up(self):
        head = f"POST /mcp HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\n"
        deaf = self.connect()
        deaf.start("take_screenshot", scale=8)
        for number in range(300):
            self.open_socket(["", head, head + "Content-Length: 99\r\n\r\n{"][number % 3])
        patient = self.connect()
        patient.connection.timeout = 25  # less than the server gives those
        self.assertEqual(patient.call("advance_frame")["frame"], 1)

    def test_a_signal_ends_calls_and_writes_saves(self):
        for ending in (signal.SIGINT, signal.SIGTERM):
            self.restart(f"--mcp-results-dir={self.folder / ending.name}")
            save = self.call("load_rom", path="builtin:snes-demo")["battery"]["path"]
            self.advance(40)
            messages = self.connect().start_endless_run()
            self.open_socket(f"POST /mcp HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\nContent-Length: 9\r\n\r\n")
            self.process.send_signal(ending)
            self.assertIn("result", list(messages)[-1])
            self.assertEqual((self.process.wait(200), (self.folder / save).read_bytes()[0]), (0, 1))


class Guards(HttpTest):
    def status(self, **headers):
        return self.connect().post(PING, **headers)[0]

    def test_host_and_origin_must_be_the_servers_own(self):
        for name in ("127.0.0.1", "localhost", "LOCALHOST"):
            self.assertEqual(self.status(Host=f"{name}:{self.port}", Origin=f"http://{name}:{self.port}"), 200)
        for place in ("evil.example", f"evil.example:{self.port}", f"localhost.evil.example:{self.port}", "localhost:1", "", ":"):
            self.assertEqual((self.status(Host=place), self.status(Origin=f"http://{place}")), (403, 403), place)
        for origin in ("null", "http://localhost", f"https://localhost:{self.port}"):
            self.assertEqual(self.status(Origin=origin), 403)
        self.assertIn(b" 403 ", self.open_socket("GET /mcp HTTP/1.0\r\n\r\n").recv(100))

    def test_the_token_under_either_name(self):
        for variable in ("VBLANK_HTTP_TOKEN", "GEARSYSTEM_MCP_HTTP_TOKEN"):
            self.restart(**{variable: "sesame"})
            given = ["Bearer sesame", "bearer sesame", "Bearer sesam", "Bearer sesame2", "Bearer", "sesame"]
            self.assertEqual([self.status(Authorization=value) for value in given], [200, 200, 401, 401, 401, 401])
            self.assertEqual((self.status(), self.connect().post(PING, "/mcp?token=sesame")[0]), (401, 401))
            self.assertEqual(self.status(Authorization="Bearer sesame", Host="evil.example"), 403)

    def test_a_body_that_is_too_large(self):
        self.assertEqual(self.connect().post(b" " * (17 << 20))[0], 413)
        self.assertEqual(self.connect().fetch("POST", "/mcp", iter([b" " * (1 << 20)] * 17)).status, 413)
        self.assertEqual(self.client.post(json.dumps(PING).encode().ljust(16 << 20))[0], 200)

    def test_starts_that_are_refused(self):
        for flag, status, advice in [("--mcp-http-address=0.0.0.0", 2, "VBLANK_HTTP_TOKEN"), ("--mcp-http-address=here", 2, "IPv4"),
                                     (f"--mcp-http-port={self.port}", 1, "another port"), ("--root=missing", 2, "folder")]:
            ended = subprocess.run(self.command(flag), env={**self.environment, "VBLANK_HTTP_TOKEN": ""}, capture_output=True, text=True, timeout=200)
            self.assertEqual(ended.returncode, status)
            self.assertIn(advice, ended.stderr)
