"""Undo and redo, of experiments and of the runs that went with them."""

from dataclasses import dataclass, field, replace

from playground.experiment import Experiment
from playground.model import History as Curves
from playground.model import Model
from playground.run import Snapshot

MAX_ENTRIES = 500
MAX_KEPT_PARAMETERS = 10_000_000  # in runs put aside, leaving out those that are worth saving
MAX_KEPT_TIMELINES = 2  # of the runs put aside, the latest can still be rewound
LONG_SECONDS = 3  # of computing; a shorter run is quicker to repeat from its seed than to answer a question about


@dataclass(eq=False)
class RunSlot:
    """Where one run lives. Entries that differ only in live settings share it."""

    model: Model | None = None  # as opened, or as the trainer last put it aside
    seconds: float = 0  # spent training it in this window
    saved_seconds: float = 0  # how much of that has been saved, or given up on purpose; below 0, it came unsaved
    moment: Snapshot | None = None  # that `model` belongs to, unless it was opened
    left_behind: Curves | None = None  # of the run that this one branched from

    @property
    def worth_saving(self) -> bool:
        return self.seconds - self.saved_seconds >= LONG_SECONDS


@dataclass(frozen=True)
class Entry:
    experiment: Experiment
    slot: RunSlot = field(default_factory=RunSlot)
    own_layers: bool = False  # the user chose them, so they outlast a change of data
    wants_starter: bool = False  # its network is to be the one that suits its data, once that has loaded


class History:
    def __init__(self, first: Entry) -> None:
        self._past: list[Entry] = []
        self.current = first
        self._future: list[Entry] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def push(self, entry: Entry) -> None:
        # An edit ends redo, but a long run that only redo could reach must stay within reach of undo.
        rescued = {each.slot: each for each in self._future if each.slot.worth_saving}
        rescued.pop(self.current.slot, None)
        self._past += [*rescued.values(), self.current]
        self.current, self._future = entry, []
        self._trim()

    def precede(self, entry: Entry) -> None:
        self._past.insert(0, entry)

    def undo(self) -> None:
        self._future.append(self.current)
        self.current = self._past.pop()

    def redo(self) -> None:
        self._past.append(self.current)
        self.current = self._future.pop()

    def slots(self) -> list[RunSlot]:
        """The current run first, then the latest."""
        entries = [self.current, *reversed(self._past), *reversed(self._future)]
        return list(dict.fromkeys(entry.slot for entry in entries))

    def worth_saving(self) -> list[RunSlot]:
        return [slot for slot in self.slots() if slot.worth_saving]

    def _trim(self) -> None:
        excess = len(self._past) - MAX_ENTRIES
        self._past = [entry for age, entry in enumerate(self._past) if age >= excess or entry.slot.worth_saving]
        kept = 0
        for age, slot in enumerate(dict.fromkeys(entry.slot for entry in reversed(self._past))):
            if age >= MAX_KEPT_TIMELINES and slot.moment and slot.moment.timeline:
                slot.moment = replace(slot.moment, timeline=())
            if slot.model and not slot.worth_saving and slot is not self.current.slot:
                if kept > MAX_KEPT_PARAMETERS:
                    slot.model = slot.moment = None
                else:
                    kept += slot.model.blueprint.parameters
