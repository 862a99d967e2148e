// The official conformance suite. It imports fs.globSync, which Node 20 lacks and the server scenarios never call.
import { register } from "node:module";

const hook = `export async function load(url, context, next) {
    const loaded = await next(url, context);
    if (!url.endsWith("/conformance/dist/index.js")) return loaded;
    return { ...loaded, source: String(loaded.source).replace(/globSync as \\w+,/, "") };
}`;
if (!(await import("node:fs")).globSync) register(`data:text/javascript,${encodeURIComponent(hook)}`);
await import("./node_modules/@modelcontextprotocol/conformance/dist/index.js");
