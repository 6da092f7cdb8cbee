// PyScript, and the interpreter that it runs on.

import { MutationObserver } from "./unobserved.js";
import "@pyscript/core/src/core.js";

export { boot, unpack } from "./interpreter.js";

globalThis.MutationObserver = MutationObserver;
