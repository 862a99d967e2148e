"""Every tool with every argument missing, mistyped, negative and huge: an answer, never a crash or a hang."""
import json
import random

from harness import ServerTest, systems

ODD_VALUES = [None, True, -1, 0, 1.5, 2**31 - 1, 2**63 - 1, "", "$FFFFFFFF", "lives+99999999", "é" * 3000, "a\0b", [], [[]], [{}], [-1], ["x"], {}, {"x": None}]
GOOD_VALUES = {
    "address": "lives", "startAddress": "lives", "start": 0, "startPc": "main_loop", "stopPc": "update_player", "label": "lives",
    "length": 2, "value": 1, "path": "scratch.bin", "name": "one", "a": "one", "type": "workRam", "code": "return 1", "query": "trace",
    "category": "memory", "expr": "1", "expressions": ["1"], "addresses": ["lives"], "state": {"a": 1}, "sequence": [{"frames": 1}],
    "breakpoints": [{"startAddress": "lives", "callbackType": "write"}], "condition": {"expr": "1"}, "types": [],
}
# What a call needs beyond its required arguments to get as far as its real work.
EXTRAS = {
    "load_rom": {"path": "builtin:snes-demo"}, "set_input": {"buttons": ["a"]}, "write_memory": {"hex": "01"}, "rewind": {"frames": 1},
    "search_memory": {"hex": "01 ??"}, "save_state_file": {"path": "s.mss"}, "load_state_file": {"path": "s.mss"}, "run_back": {"condition": "1"},
    "resolve_address": {"label": "lives"}, "get_access_summary": {"ranges": [{"label": "lives"}]}, "run_script": {"frames": 1},
    "edit_labels": {"add": [{"name": "spot", "address": "lives"}]}, "edit_cheats": {"add": [{"address": "lives", "value": 1}]},
    "run_recipe": {"name": "census_pc", "frames": 1}, "compare_runs": {"compare": "state", "frames": 1}, "view_graphics": {"kind": "tiles"},
    "assemble": {"code": "nop", "write": True},
}


def spoiled(value, schema, chance):
    """Copies of a value in which one part, at any depth, is odd."""
    yield from chance.sample(ODD_VALUES, 4)
    for name, member in schema.get("properties", {}).items():
        whole = value if isinstance(value, dict) else {}
        yield from ({**whole, name: odd} for odd in spoiled(whole.get(name), member, chance))
    if "items" in schema:
        yield from ([odd] for odd in spoiled(value[0] if value else None, schema["items"], chance))


class BadArguments(ServerTest):
    flags = ("--tools=all",)

    def answer(self, tool, arguments):
        if isinstance(arguments, dict):
            arguments = {**arguments, "timeoutMs": 20}
        result = self.client.request("tools/call", {"name": tool, "arguments": arguments})["result"]
        if result["isError"]:
            error = json.loads(result["content"][0]["text"])["error"]
            self.assertTrue(error["code"] and len(error["message"]) > 10, (tool, error))

    def tools(self):
        for tool in self.client.request("tools/list")["result"]["tools"]:
            schema = tool["inputSchema"]
            needed = {name: GOOD_VALUES.get(name, schema["properties"][name].get("enum", [1])[0]) for name in schema.get("required", [])}
            if tool["name"] != "stop":
                yield tool["name"], schema, needed | EXTRAS.get(tool["name"], {})

    def test_without_a_game(self):
        for tool, _, valid in self.tools():
            if tool != "load_rom":
                self.answer(tool, valid)

    def test_odd_values(self):
        chance = random.Random(1)
        for number, (tool, schema, valid) in enumerate(self.tools()):
            demo = systems()[number % len(systems())]["demo"]
            for slot in ("second", "default"):
                self.call("load_rom", path=demo, slot=slot)
                self.advance(3)
            with self.subTest(tool=tool):
                for arguments in [valid, *spoiled(valid, schema, chance)]:
                    self.answer(tool, arguments)
            for slot in self.call("list_slots")["slots"]:
                self.call("close_slot", name=slot["name"])
