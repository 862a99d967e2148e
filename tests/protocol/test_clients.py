"""A session through each official TypeScript client (tests/clients), in the old protocol and the new."""
import base64
import json
import subprocess

from harness import VBLANK, ServerTest
from http_harness import CLIENTS, HttpTest, need_node


class OfficialClients(ServerTest):
    target = VBLANK

    def drive(self, kind, is_modern):
        need_node(self)
        command = ["node", str(CLIENTS / "session.js"), kind, self.target]
        seen = json.loads(subprocess.check_output(command, env=self.environment, timeout=200))
        # A report of progress may cross the cancellation on the wire.
        self.assertEqual([error for error in seen["errors"] if "progress" not in error], [])
        self.assertEqual((seen["server"], seen["instructions"]), ("vblank", self.client.server["instructions"]))
        self.assertEqual(seen["tools"], self.call("get_capabilities")["tools"])
        self.assertIn("memory map", seen["sheet"])
        self.assertIn("find_last_write", seen["prompt"])
        in_result = [event["event"] for event in seen["loaded"].get("serverEvents", [])]
        self.assertEqual((in_result, seen["notifiedEvents"]), (["game_loaded"], []) if is_modern else ([], ["game_loaded"]))
        self.call("load_rom", path="builtin:snes-demo")
        self.advance(40)
        self.assertEqual(base64.b64decode(seen["image"]), self.png("set_input", buttons=["right"], frames=10, screenshot=True))
        self.assertTrue(seen["refusal"]["isError"])
        self.assertEqual((seen["cancelled"], seen["progress"][0]["total"], seen["after"]["stopReason"]), (True, 200000, "done"))

    def test_the_first_sdk(self):
        self.drive("old", is_modern=False)

    def test_the_second_with_a_handshake(self):
        self.drive("legacy", is_modern=False)

    def test_the_second_negotiating(self):
        self.drive("auto", is_modern=True)

    def test_the_second_pinned_to_the_new_revision(self):
        self.drive("modern", is_modern=True)


class OverHttp(HttpTest, OfficialClients):
    """Events come inside results here, in either era."""

    def drive(self, kind, is_modern):
        self.environment["VBLANK_HTTP_TOKEN"] = "sesame"
        self.restart("--tools=all")
        self.target, self.client = self.url, self.connect(Authorization="Bearer sesame")
        self.client.server = self.client.request("initialize")["result"]
        super().drive(kind, is_modern=True)
