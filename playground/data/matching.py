"""Finding the columns that are wanted among those that are there: by name, or else by position."""

from collections.abc import Sequence
from dataclasses import dataclass

from playground.data.notes import listed
from playground.data.tables.column import label_key
from playground.errors import InputError


@dataclass(frozen=True)
class Matcher:
    """Tells where each of a model's features is in new rows."""

    features: Sequence[str]
    columns: Sequence[str]  # all those of the training table
    target: str

    def by_name(self, names: Sequence[str]) -> list[int]:
        places = find_names(self.features, names)
        if absent := [feature for feature, place in zip(self.features, places, strict=True) if place is None]:
            others = [names[place] for place in sorted(set(range(len(names))).difference(places))]
            hint = f" It does not use {listed(others)}." if others else ""
            raise InputError(f"There is no column {listed(absent)}, which the model needs.{hint}")
        return [place for place in places if place is not None]

    def by_position(self, width: int) -> list[int]:
        if not (names := self.names_for(width)):
            raise InputError(
                f"The model needs {len(self.features):,} values in each row, not {width:,}: {listed(self.features)}."
            )
        return self.by_name(names)

    def names_for(self, width: int) -> Sequence[str]:
        """What a row this wide holds, if any does: the training table's columns, less the target or unused ones."""
        all_but_target = [name for name in self.columns if name != self.target]
        used = {*self.features, self.target}
        layouts = self.features, self.columns, all_but_target, [name for name in self.columns if name in used]
        return next((names for names in layouts if len(names) == width), ())


def find_names(wanted: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """The place of each among the names: as it is spelled, or else whatever the case, spaces and punctuation."""
    places: list[int | None] = [None] * len(wanted)
    for key in (str, label_key, name_key):
        if None not in places:
            break
        known: dict[str, int | None] = {}
        for place, spelling in enumerate(map(key, names)):
            known[spelling] = None if spelling in known else place  # a spelling that two share names neither
        places = [known.get(key(name)) if place is None else place for name, place in zip(wanted, places, strict=True)]
    return places


def name_key(name: str) -> str:
    return "".join(filter(str.isalnum, label_key(name))) or name
