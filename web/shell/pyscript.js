// PyScript, the interpreter that it runs on, and what else is needed only once Python runs.

import { MutationObserver } from "./unobserved.js";
import "@pyscript/core/src/core.js";

export { boot, unpack } from "./interpreter.js";
export * as markup from "./markup.js";
export { restore } from "./snapshot.js";

globalThis.MutationObserver = MutationObserver;
