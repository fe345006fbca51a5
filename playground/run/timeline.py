"""The earlier moments of a run: how often one is kept, and which give way when memory runs short."""

from playground.run.snapshot import Snapshot

MOST_MOMENTS = 400
USUAL_BYTES = 32_000_000
FEW_MOMENTS = 12  # a large network may go past the usual size to keep this many
MOST_BYTES = 128_000_000

TIME_SHARE = 0.02  # of training, at most, goes on copies that only the timeline needs
CYCLES_PER_BYTE = 2  # to copy it to fresh memory
CYCLES_PER_ARRAY = 30_000


def _array_sizes(moment: Snapshot) -> list[int]:
    record = moment.model.record
    groups = [moment.model.weights, *record.moments, record.best.weights if record.best else {}]
    curves = [curve.points for curve in (moment.train, moment.validation) if curve]
    return [array.nbytes for arrays in (*(group.values() for group in groups), curves) for array in arrays]


class Timeline:
    def __init__(self, cycles_per_epoch: float, moments: tuple[Snapshot, ...] = ()) -> None:
        self.moments = moments
        self._cycles_per_epoch = cycles_per_epoch
        self._room = MOST_MOMENTS
        self._affordable_gap = 0.0  # in epochs

    def wants(self, epoch: float, copied: bool) -> bool:
        """Whether a moment is due. It comes free if the weights have just been `copied` anyway."""
        if not self.moments:
            return self._room > 0
        # Once there is no room, one that is closer to the last than the others are would be the next to go.
        full = len(self.moments) >= self._room
        even_gap = (epoch - self.moments[0].epoch) / self._room if full else 0
        return epoch - self.moments[-1].epoch > max(even_gap, 0 if copied else self._affordable_gap)

    def add(self, moment: Snapshot) -> None:
        """It takes the place of any moments from its step on."""
        sizes = _array_sizes(moment)  # curves only grow, so no earlier moment is much larger
        size = sum(sizes)
        cycles = CYCLES_PER_BYTE * size + CYCLES_PER_ARRAY * len(sizes)
        self._affordable_gap = cycles / TIME_SHARE / self._cycles_per_epoch
        self._room = min(MOST_MOMENTS, max(FEW_MOMENTS, USUAL_BYTES // size), MOST_BYTES // size)
        self.forget_after(moment.step - 1)
        moments = [*self.moments, moment]
        while len(moments) > self._room:
            del moments[_least_missed(moments)]
        self.moments = tuple(moments)

    def forget_after(self, step: int) -> None:
        while self.moments and self.moments[-1].step > step:
            self.moments = self.moments[:-1]


def _least_missed(moments: list[Snapshot]) -> int:
    """The one whose neighbours are closest together. The first goes last."""
    inner = range(1, len(moments) - 1)
    return min(inner, key=lambda index: moments[index + 1].epoch - moments[index - 1].epoch, default=-1)
