"""The one sentence splitter: for long and short targets, AMR, grounding and BLEU."""

import re
import textwrap
import warnings

with warnings.catch_warnings(action="ignore"):  # its source has invalid escape sequences
    import pysbd

PIECE = 2000  # its time grows as the square of the text's length


def sentences(text: str) -> list[str]:
    text = re.sub(r"\.(?=\[\d)", ". ", text)  # its rule for "text.[1, 2]" takes exponential time
    segmenter = pysbd.Segmenter(language="en", clean=False)
    pieces = textwrap.wrap(text, PIECE) if len(text) > PIECE else [text]
    return [sentence.strip() for piece in pieces for sentence in segmenter.segment(piece) if sentence.strip()]


def is_long(target: str) -> bool:
    return len(sentences(target)) > 1
