"""The compiled loop over batches, and the kernels that move rows in and out of the network."""

from playground.engine.chance import mix, shuffle
from playground.engine.compiler import Kernel
from playground.engine.machine import flush_denormals, restore_mode, words_at
from playground.engine.pointers import Bytes, Floats, Offsets, Words
from playground.engine.state import (
    BATCH,
    BATCH_START,
    CHUNK,
    CHUNKS_DONE,
    EPOCH,
    POSITION,
    ROW_SHARE,
    ROWS,
    SEED,
    SHUFFLED,
    STEP,
)
from playground.engine.threads import run_program
from playground.engine.vectors import LANES, load, load_first, prefetch, store, store_first

AHEAD = 4  # shuffled rows lie anywhere in memory, so they are asked for this many rows early


@Kernel
def run_batches(
    clock: Words, dials: Floats, order: Offsets, shuffling: int,
    chunk_program: int, batch_program: int, short_batch_program: int, board: Words, steps: int, chunks: int,
) -> None:  # fmt: skip
    """Go on until either `steps` batches or `chunks` chunks are done.

    A batch of more than CHUNK rows goes through the network in chunks. The last has the program that ends the batch.
    """
    mode = flush_denormals()
    rows, batch, chunk, last_step = clock[ROWS], clock[BATCH], clock[CHUNK], clock[STEP] + steps
    done = 0
    while clock[STEP] < last_step and done < chunks:
        if shuffling and clock[SHUFFLED] != clock[EPOCH]:
            shuffle(order, rows, mix(mix(clock[SEED], -2), clock[EPOCH]))
            clock[SHUFFLED] = clock[EPOCH]
        size = min(batch, rows - clock[BATCH_START])
        end = clock[BATCH_START] + size
        dials[ROW_SHARE] = 1 / size
        ending = end - clock[POSITION] <= chunk
        program = chunk_program if not ending else batch_program if size == batch else short_batch_program
        run_program(words_at(program), board)
        done += 1
        if ending:
            clock[STEP] += 1
            clock[EPOCH] += end == rows
            clock[BATCH_START] = clock[POSITION] = 0 if end == rows else end
        else:
            clock[POSITION] += chunk
    clock[CHUNKS_DONE] = done
    restore_mode(mode)


def _fetching(kind: type[Floats] | type[Bytes], divisor: int) -> Kernel[...]:
    line = 64 // kind.dtype.itemsize

    def fetch(
        x: Floats, size: int, batch_targets: Floats, inputs: kind, targets: Floats,  # type: ignore[valid-type]
        order: Offsets, clock: Words, first: int, rows: int, width: int,
    ) -> None:  # fmt: skip
        """Copy the next rows of the data, in the epoch's order, to the network's input."""
        start, last, whole = clock[POSITION] + first, clock[ROWS] - 1, width - width % LANES
        for row in range(rows):
            at, later = order[start + row] * width, order[min(start + row + AHEAD, last)] * width
            for i in range(0, whole, line):
                prefetch(inputs, later + i)
            for i in range(0, whole, LANES):
                store(x, row * size + i, load(inputs, at + i) * (1 / divisor))
            if whole < width:
                store(x, row * size + whole, load_first(inputs, at + whole, width - whole) * (1 / divisor))
            batch_targets[row] = targets[order[start + row]]

    return Kernel(fetch, kind.__name__)


FETCH = {Floats.dtype: _fetching(Floats, 1), Bytes.dtype: _fetching(Bytes, 255)}


@Kernel
def deliver(results: Floats, y: Floats, clock: Words, first: int, size: int, rows: int, columns: int) -> None:
    """Copy the network's output to its rows' place in the results."""
    for row in range(rows):
        for j in range(0, columns, LANES):
            store_first(results, (clock[POSITION] + first + row) * columns + j, columns - j, load(y, row * size + j))
