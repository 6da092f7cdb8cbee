// Multiplies numpy's float32 matrices where they lie, with the SIMD kernels that jax-js generates.

import { jit, numpy as np } from "@jax-js/jax";
import { kernelOn } from "../shell/vendor/kernels.js";

// A kernel is compiled for one shape, so products of all sizes are made of the same tiles.
const TILE_ROWS = 4;
// A kernel reads four columns at once. Memory delivers them far sooner if they are not neighbours,
// so a tile's columns form four bands, and it takes one from each.
const BANDS = 4;
const BAND_COLUMNS = 24;
const BYTES = Float32Array.BYTES_PER_ELEMENT;

export const SCRATCH_CELLS = TILE_ROWS * BANDS * BAND_COLUMNS;

// From [row, k] and [band, column, k] to [row, column, band].
const tile = jit((x, columns) => np.inner(x, columns.transpose([1, 0, 2])));
const blank = (...shape) => np.array(new Float32Array(shape.reduce((a, b) => a * b)), { shape });

/** Gives a function that sets `product = x @ columns.T`. Each is the address of C-ordered cells. */
export function multiplier(memory, scratch) {
  const kernels = new Map();

  function kernel(height, bands, span, depth) {
    const key = [height, bands, span, depth].join();
    const run = () => tile(blank(height, depth), blank(bands, span, depth)).dataSync();
    if (!kernels.has(key)) kernels.set(key, kernelOn(memory, run));
    return kernels.get(key);
  }

  return (x, columns, product, rows, count, depth) => {
    const height = rows < TILE_ROWS ? 1 : TILE_ROWS;
    const bands = Math.min(count, BANDS);
    const span = Math.min(Math.floor(count / bands), BAND_COLUMNS);
    const width = bands * span;
    const multiply = kernel(height, bands, span, depth);
    const from = new Float32Array(memory.buffer, scratch, height * width);
    const to = new Float32Array(memory.buffer, product, rows * count);
    // The last tile on each axis overlaps the one before, and so has the same shape.
    for (let nextColumn = 0; nextColumn < count; nextColumn += width) {
      const left = Math.min(nextColumn, count - width);
      for (let nextRow = 0; nextRow < rows; nextRow += height) {
        const top = Math.min(nextRow, rows - height);
        multiply(x + top * depth * BYTES, columns + left * depth * BYTES, scratch, 0, from.length);
        for (let row = top, cell = 0; row < top + height; row++) {
          for (let column = 0; column < span; column++) {
            for (let band = 0; band < bands; band++) {
              to[row * count + left + band * span + column] = from[cell++];
            }
          }
        }
      }
    }
  };
}
