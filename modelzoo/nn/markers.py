"""The tokens that linearization adds to BART's vocabulary."""

from modelzoo.dialogue import ACTS, SENTIMENTS

WINDOW = 48  # most turns in an input, counting the target
OUTSIDE = "<to:out>"  # the addressee of a turn whose parent was cut off
FIRST_ACT = "<init>"

MARKERS = (
    *(form.format(number) for form in ("<s{}>", "<u{}>", "<to:u{}>") for number in range(1, WINDOW + 1)),
    OUTSIDE,
    FIRST_ACT,
    *(f"<{label}>" for label in (*ACTS, *SENTIMENTS)),
)
