// PyScript would search all inserted markup for Python to run, which is slow and never wanted.
// It is given an observer that sees nothing, and pyscript.js then puts the real one back.

export const { MutationObserver } = globalThis;

globalThis.MutationObserver = class {
  observe() {}
};
