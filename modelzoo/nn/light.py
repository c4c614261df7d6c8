"""The light form of GroundHog: one frozen encoder reads every input, and the decoder's layers and the fusion learn."""

from typing import Any

from modelzoo.nn.fast.frozen import KeptStates
from modelzoo.nn.model import FUSED_VECTORS, GroundHog
from modelzoo.nn.options import Caps, Setting

# The main input holds the history too. A second copy of all its states gave a higher validation loss.
HISTORY_SHARE = 16


def light_model(bart: Any, setting: Setting, caps: Caps) -> GroundHog:
    bart.requires_grad_(False)
    bart.get_decoder().layers.requires_grad_(True)
    model = GroundHog(bart, setting, caps, KeptStates(), shared_encoder=True)
    if model.fusion:
        model.fusion.start_as_selection(selected_places(setting, caps))
    return model


def selected_places(setting: Setting, caps: Caps) -> list[tuple[int, int]]:
    """The inputs share the fused vectors evenly among their first positions. The rest of the history comes last."""
    ranked = sorted(
        (name == "history" and position >= HISTORY_SHARE, position, number)
        for number, name in enumerate(setting.supplementary)
        for position in range(getattr(caps, name))
    )
    return sorted((number, position) for _, position, number in ranked[:FUSED_VECTORS])
