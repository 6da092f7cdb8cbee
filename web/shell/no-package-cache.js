// Stands in for PyScript's IndexedDB cache of packages, which stops it where storage is denied.

export default class {
  sync() {}
  close() {}
}
