"""The numbers that kernels look up as they run, so that changing one needs no new plan."""

from playground.engine.memory import Memory
from playground.engine.pointers import Floats, Words

# The clock: where training stands.
(
    STEP,
    EPOCH,
    BATCH_START,  # rows of this epoch that have been learned from
    POSITION,  # rows that have been through the network: ahead of BATCH_START part-way through a large batch
    ROWS,
    BATCH,
    CHUNK,  # the most rows that go through the network at once
    CHUNKS_DONE,  # by the last call of the loop
    SEED,
    SHUFFLED,  # the epoch for which the order of rows was drawn
    PLANNED_EPOCHS,
    DROP_EVERY,
    CLOCK_SIZE,
) = range(13)

# The dials: live settings, and what each step derives from them.
(
    ONE,
    BASE_RATE,
    RATE,  # after the schedule
    MINUS_RATE,
    DROP_FACTOR,
    ROW_SHARE,  # 1 / the rows in this batch
    SMOOTHING,
    L1,
    L2,
    MOMENTUM,
    DECAY,
    MEAN_CORRECTION,
    SPREAD_CORRECTION,
    SHIFT,
    ROTATION,
    SCALE,
    SHEAR,
    ELASTIC,
    THICKNESS,
    DROPOUT_RATES,  # one for each layer from here on
) = range(20)


class State:
    def __init__(self, memory: Memory, layers: int) -> None:
        self.clock = memory.array(CLOCK_SIZE, "int64")
        self.dials = memory.array(DROPOUT_RATES + layers)
        self.dials[ONE] = 1
        self.clock_address, self.dials_address = Words.to(self.clock), Floats.to(self.dials)
