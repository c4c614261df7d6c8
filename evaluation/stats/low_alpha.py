"""Why a question's alpha is low or undefined although its raw agreement is high."""

from evaluation.stats.agreement import Agreement
from evaluation.stats.analysis import Results
from groundhog_common.text import listed

LOW_ALPHA, HIGH_RAW = 0.5, 0.8
# Chance agreement is never above the commonest answer's share, so these words are true from these values up.
HOW_MANY = {"all": 1, "nearly all": 0.85, "most": 0.6}


def low_alpha_notes(results: Results) -> list[str]:
    """One sentence for each cause, which names its questions."""
    alike: dict[str, Agreement] = {}
    varied: list[str] = []
    for scale in results.design.tested + results.design.shared_scales:
        found = results.agreement.get(scale.key, Agreement())
        if (found.raw or 0) < HIGH_RAW or (found.alpha or 0) >= LOW_ALPHA:
            continue
        if found.chance >= HOW_MANY["most"]:
            alike[scale.label] = found
        else:
            varied.append(scale.label)
    lines = []
    if alike:
        state = " or ".join(sorted({"undefined" if one.alpha is None else "low" for one in alike.values()}))
        chance = min(one.chance for one in alike.values())
        many = next(word for word, least in HOW_MANY.items() if chance >= least)
        lines.append(
            f"Alpha is {state} for {listed(list(alike))} although raw agreement is high: {many} answers compared are "
            "the same, so chance agreement is high too, and alpha counts only agreement beyond chance."
        )
    if varied:
        lines.append(
            f"Alpha is low for {listed(varied)} although raw agreement is high: unlike alpha, raw agreement ignores "
            "how far apart two answers are, and leans on the units that were rated most often."
        )
    return lines
