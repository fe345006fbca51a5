"""Reading a drawing or a picture: what a network sees, why it answers as it does, and teaching it your own hand."""

from playground.data.digits.drawing import erase
from playground.data.digits.handwriting import Picture
from playground.reader.explanation import receptive_field, saliency
from playground.reader.personal import Example, PersonalSet
from playground.reader.reading import Drawing, Lens, Reading, Sight, read, read_picture, see
from playground.reader.tuning import Change, Tuned, fine_tune, score

__all__ = [
    "Change",
    "Drawing",
    "Example",
    "Lens",
    "PersonalSet",
    "Picture",
    "Reading",
    "Sight",
    "Tuned",
    "erase",
    "fine_tune",
    "read",
    "read_picture",
    "receptive_field",
    "saliency",
    "score",
    "see",
]
