// Multiplies the matrices in a JSON file with the site's kernel, above 2 GB in a memory.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [module, file] = process.argv.slice(2);
const { multiplier, SCRATCH_CELLS } = await import(pathToFileURL(module));
const memory = new WebAssembly.Memory({ initial: 2 ** 15 + 64 });
const cells = new Float32Array(memory.buffer);
const SCRATCH = 2 ** 29 + 1;
const multiply = multiplier(memory, 4 * SCRATCH);

const products = JSON.parse(readFileSync(file)).map(([x, columns]) => {
  // NaN lies between the arrays, so a read beyond one shows in the product.
  cells.fill(NaN, SCRATCH);
  let end = SCRATCH + SCRATCH_CELLS;
  const place = (values) => {
    const start = end + 1;
    cells.set(values, start);
    end = start + values.length;
    return start;
  };
  const starts = [x.flat(), columns.flat(), Array(x.length * columns.length).fill(NaN)].map(place);
  multiply(...starts.map((start) => 4 * start), x.length, columns.length, x[0].length);
  return [...cells.subarray(starts[2] - 1, end + 1)];
});
console.log(JSON.stringify(products));
