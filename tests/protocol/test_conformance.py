"""The official conformance suite: every server scenario that needs no fixture tools."""
import json
import subprocess

from http_harness import CLIENTS, HttpTest, is_sanitized, need_node

BOTH = ["tools-list", "dns-rebinding-protection", "server-sse-multiple-streams", "resources-list", "prompts-list"]
SCENARIOS = {
    "2025-11-25": [*BOTH, "server-initialize", "ping", "server-session-lifecycle"],
    "2026-07-28": [*BOTH, "http-header-validation", "server-stateless", "caching", "sep-2164-resource-not-found"],
}
# These look at sessions, and there are none.
WITHOUT_CHECKS = {("2025-11-25", "server-sse-multiple-streams"), ("2025-11-25", "server-session-lifecycle")}
# These call the suite's own diagnostic tools, such as test_logging_tool.
NOT_TESTABLE = ["sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400",
                "sep-2575-http-server-no-independent-requests-on-stream", "sep-2575-server-no-log-without-loglevel"]


class Conformance(HttpTest):
    def test_every_scenario_that_applies(self):
        if is_sanitized():
            self.skipTest("the conformance suite, under sanitizers")
        need_node(self)
        runs = [(revision, name) for revision, names in SCENARIOS.items() for name in names]
        command = ["node", str(CLIENTS / "conformance.js"), self.url, str(self.folder), *map(":".join, runs)]
        subprocess.run(command, check=True, timeout=400, stdout=subprocess.DEVNULL)
        for revision, name in runs:
            with self.subTest(revision=revision, scenario=name):
                checks = json.loads(next((self.folder / revision).glob(f"server-{name}-2*/checks.json")).read_text())
                failures = {check["id"]: check.get("errorMessage", "") for check in checks if check["status"] == "FAILURE"}
                self.assertEqual(list(failures), NOT_TESTABLE if name == "server-stateless" else [], failures)
                self.assertTrue(all(message.startswith("Not testable") for message in failures.values()), failures)
                self.assertTrue((revision, name) in WITHOUT_CHECKS or any(check["status"] == "SUCCESS" for check in checks))
