"""A table of rows that sorts itself, in the background."""

from functools import partial

from playground.analysis.listing import Listing, Order
from playground.ui.state.background import Background
from playground.ui.tables.listing_view import ListingView


class SortedListing(ListingView):
    def __init__(self, name: str, background: Background) -> None:
        super().__init__(name)
        self.cells.names_rows = False
        self._background = background
        self._unsorted = self.cells.listing
        self.ordered.connect(self._sort)

    def fill(self, listing: Listing) -> None:
        self._background.cancel(self)
        self._unsorted = listing
        self.display(listing, None, afresh=True)

    def _sort(self, order: Order | None) -> None:
        self._background.cancel(self)
        if order is None:
            self.display(self._unsorted, None, afresh=False)
        else:
            work = partial(self._unsorted.sorted_by, order)
            self._background.submit(self, work, partial(self.display, order=order, afresh=True))
