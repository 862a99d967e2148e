"""Runs the walk-throughs on our demos exactly as the manual prints them."""
import json
import re

from harness import ROOT, ServerTest


class Walkthrough(ServerTest):
    def assert_part_of(self, part, whole):
        if isinstance(part, dict):
            for key, value in part.items():
                self.assert_part_of(value, whole[key])
        elif isinstance(part, list):
            self.assertEqual(len(part), len(whole))
            for pair in zip(part, whole):
                self.assert_part_of(*pair)
        else:
            self.assertEqual(part, whole)

    def follow(self, name, count):
        steps = re.findall(r"^> (\w+) (.*)\n((?:[^>`\n].*\n)*)", (ROOT / "docs" / name).read_text(), re.MULTILINE)
        self.assertEqual(len(steps), count)
        for tool, arguments, shown in steps:
            self.assert_part_of(json.loads(shown or "{}"), self.call(tool, **json.loads(arguments)))

    def test_finding_the_lives_counter(self):
        self.follow("debugging.md", 10)

    def test_experiments(self):
        self.follow("experiments.md", 5)
