"""Sixteen clients and a watching page at once. `make test-threads` runs this under ThreadSanitizer."""
import json
import os
from concurrent.futures import ThreadPoolExecutor

from harness import VBLANK
from http_harness import HttpTest

CLIENTS = 16


class Crowd(HttpTest):
    program = os.environ.get("VBLANK_PROGRAM", VBLANK)
    flags = ("--viewer",)

    def play(self, client, number, slot):
        """Each number gives other answers. Names and order differ, so that slots get locked in both orders."""
        twin = f"{'az'[number % 2]}-{slot}"
        client.call("load_rom", path="builtin:gg-demo", slot=slot)
        client.call("advance_frame", frames=30, slot=slot)
        client.call("set_input", buttons=["right"], frames=number + 1, slot=slot)
        answers = [client.call_for_picture("take_screenshot", slot=slot)[1], client.call("clone_slot", name=twin, slot=slot)["stateHash"]]
        client.call("link_slots", slots=[twin, slot])
        client.call("advance_frame", slot=twin)
        client.call("link_slots", slots=[slot, twin], cable="none")
        client.call("rewind", frames=5, slot=slot)
        answers.append(client.call("evaluate", expressions=["[player_x]", "frame"], slot=slot)["values"])
        answers.append(client.call("run_script", code=f"return {number}", slot=slot)["result"])
        client.call("resume", slot=twin)
        client.call("get_server_status"), client.call("list_slots")
        for name in (twin, slot):
            client.call("close_slot", name=name)
        return answers

    def watch(self, done):
        """Follows the active slot, which keeps changing and closing."""
        page = self.connect()
        while not done:
            stream = page.fetch("GET", "/viewer/stream")
            while stream.read1(1 << 16) and not done:
                pass
            page.close()

    def test_each_gets_the_answers_that_it_would_get_alone(self):
        alone = [self.play(self.client, number, "m") for number in range(CLIENTS)]
        self.assertEqual(len({answers[1] for answers in alone}), CLIENTS)
        done = []
        with ThreadPoolExecutor(CLIENTS + 1) as pool:
            watching = pool.submit(self.watch, done)
            try:
                together = list(pool.map(lambda number: self.play(self.connect(), number, f"m{number}"), range(CLIENTS)))
            finally:
                done.append(True)
            watching.result()
        self.assertEqual(together, alone)

    def test_calls_on_one_slot_take_turns(self):
        self.call("load_rom", path="builtin:nes-demo")
        stream = self.connect().fetch("GET", "/viewer/stream")
        page = json.loads(stream.read(int.from_bytes(stream.read(5)[1:], "little")))["page"]

        def take_turns(client):
            client.post({"page": page, "buttons": ["a"]}, "/viewer/input")
            return [client.call("advance_frame")["frame"] for _ in range(4)]

        with ThreadPoolExecutor(CLIENTS) as pool:
            frames = sum(pool.map(take_turns, [self.connect() for _ in range(CLIENTS)]), [])
        self.assertEqual(sorted(frames), list(range(1, 4 * CLIENTS + 1)))
        self.call("resume")
