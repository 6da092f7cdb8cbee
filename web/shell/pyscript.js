// PyScript, and the interpreter that it runs on.

import "@pyscript/core/src/core.js";

export { boot, unpack } from "./interpreter.js";
