// Stands in for PyScript's IndexedDB maps. We use neither, and they stop it where storage is denied.

export default class {
  sync() {}
  close() {}
}
