"""Resources and prompts."""
import re

from harness import ServerTest, modern, systems


class Guides(ServerTest):
    def result(self, method, **params):
        return self.client.request(method, params)["result"]

    def test_every_system_has_a_sheet(self):
        listed = self.result("resources/list")["resources"]
        self.assertEqual([row["name"] for row in listed], [system["name"] for system in systems()])
        template = self.result("resources/templates/list")["resourceTemplates"][0]["uriTemplate"]
        for row in listed:
            self.assertEqual(row["uri"], template.format(system=row["name"]))
            self.assertRegex(self.result("resources/read", uri=row["uri"])["contents"][0]["text"], "^# .*: memory map")
        self.assertIn("PPUCTRL", self.result("resources/read", uri="vblank://systems/nes")["contents"][0]["text"])

    def test_what_is_missing(self):
        for uri in ("vblank://systems/", "vblank://systems/nes/", "nes", 5):
            self.assertEqual(self.client.request("resources/read", {"uri": uri})["error"]["code"], -32002)
        self.assertEqual(self.client.request("resources/read", modern(uri="x"))["error"]["code"], -32602)
        for params in ({}, {"name": "dance"}, {"name": "find_variable"}, {"name": "find_variable", "arguments": {"what": 3}}):
            self.assertEqual(self.client.request("prompts/get", params)["error"]["code"], -32602)

    def test_prompts_use_their_arguments_and_name_real_tools(self):
        prompts, tools = self.result("prompts/list")["prompts"], self.call("get_capabilities")["tools"]
        self.assertEqual([prompt["name"] for prompt in prompts], ["explain_crash", "find_variable", "profile_frame"])
        for prompt in prompts:
            for chosen in (prompt["arguments"], [row for row in prompt["arguments"] if row["required"]]):
                arguments = {row["name"]: f"<{row['name']} 100%s>" for row in chosen}
                text = self.result("prompts/get", name=prompt["name"], arguments=arguments)["messages"][0]["content"]["text"]
                self.assertEqual(re.findall("<.*?>|{", text), list(arguments.values()))
                self.assertLess(set(re.findall("`(.*?)`", text)), set(tools))
