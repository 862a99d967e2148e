// Usage: node conformance.js URL FOLDER REVISION:SCENARIO... Runs scenarios of the official conformance suite, which
// leaves its checks in FOLDER/REVISION. They share one process, because its start takes longer than any of them.
import fs from "node:fs";
import { register } from "node:module";

// The suite imports fs.globSync, which Node 20 lacks and no server scenario calls.
const hook = `export async function load(url, context, next) {
    const loaded = await next(url, context);
    if (!url.includes("/conformance/dist/index.js")) return loaded;
    return { ...loaded, source: String(loaded.source).replace(/globSync as \\w+,/, "") };
}`;
if (!fs.globSync) register(`data:text/javascript,${encodeURIComponent(hook)}`);

const [node, script, url, folder, ...runs] = process.argv;
const { exit } = process;
for (const run of runs) {
    const [revision, scenario] = run.split(":");
    const flags = ["--url", url, "--scenario", scenario, "--spec-version", revision, "-o", `${folder}/${revision}`];
    process.argv = [node, script, "server", ...flags];
    const ended = new Promise((resolve) => (process.exit = resolve));
    await import(`./node_modules/@modelcontextprotocol/conformance/dist/index.js?${run}`);
    await ended;
}
exit(0);
