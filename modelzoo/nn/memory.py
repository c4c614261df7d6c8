"""What a model needs of memory, so that a job that cannot fit says so before it starts."""

from collections.abc import Callable, Sequence

import torch

from groundhog_common.errors import InputError
from groundhog_common.free_memory import free_bytes
from modelzoo.nn.devices import CPU
from modelzoo.nn.fast.frozen import KEPT_TOKENS
from modelzoo.nn.linearize import Encoded
from modelzoo.nn.model import FUSED_VECTORS, GroundHog

FLOAT_BYTES = 4
# For each trained weight: its gradient, AdamW's two moments, and its value at the best step.
COPIES_IN_TRAINING = 4
WORKING_BYTES = 400 * 10**6  # the libraries' buffers, what a layer needs while it runs, and a margin
HEAP_SLACK = 1.3  # freed blocks of one size do not all fit the next


def free_on(device: torch.device) -> int:
    """Apple's GPUs use the machine's memory."""
    return torch.cuda.mem_get_info(device)[0] if device.type == "cuda" else free_bytes()


def check_fits(what: str, needed: float, device: torch.device, advice: str) -> None:
    if needed > (free := free_on(device)):
        where = "the GPU" if device.type == "cuda" else "this machine"
        raise InputError(
            f"{what} needs about {needed / 1e9:.1f} GB more memory, and {where} has {free / 1e9:.1f} GB free. "
            f"Close other programs, or {advice}."
        )


def check_loadable(name: str, weight_bytes: int, device: torch.device) -> None:
    """Weights are read into the machine's memory first."""
    for place in dict.fromkeys([device, CPU]):
        check_fits(f"Loading {name}", weight_bytes + WORKING_BYTES, place, "choose a smaller model")


def weights_in(build: Callable[[], torch.nn.Module]) -> int:
    """Counted without making them, so also before they are downloaded."""
    with torch.device("meta"):
        return sum(parameter.numel() for parameter in build().parameters())


def activation_bytes(model: GroundHog, example: Encoded) -> float:
    """What one example keeps for the backward pass, in fp32 on a CPU, where attention's weights are kept too."""
    config = model.bart.config

    def layer(tokens: int, attended: int, heads: int, inner_width: int) -> int:
        return tokens * (14 * config.d_model + 4 * inner_width + 3 * heads * attended)

    encoders = config.encoder_layers * sum(
        layer(len(ids), len(ids), config.encoder_attention_heads, config.encoder_ffn_dim)
        for ids in example.inputs.values()
    )
    written, read = len(example.target), len(example.inputs["main"]) + (FUSED_VECTORS if model.fusion else 0)
    decoder = config.decoder_layers * (
        layer(written, written + read, config.decoder_attention_heads, config.decoder_ffn_dim)
        + 3 * read * config.d_model
    )
    logits = 3 * written * config.vocab_size
    return FLOAT_BYTES * HEAP_SLACK * (decoder + logits + (0 if model.is_light else encoders))


def micro_batch_that_fits(model: GroundHog, examples: Sequence[Encoded], batch_size: int, processes: int = 1) -> int:
    """A GPU says when it is full, and the batch then shrinks. A CPU's system kills instead, so this plans ahead."""
    device = model.device
    sharing = processes if device.type == "cpu" else 1
    trained = sum(parameter.numel() for parameter in model.trained_parameters())
    copies = COPIES_IN_TRAINING - (device.type == "cuda")  # the best weights wait in the machine's memory
    kept_states = KEPT_TOKENS * model.bart.config.d_model if model.is_light else 0
    fixed = sharing * (FLOAT_BYTES * (copies * trained + kept_states) + WORKING_BYTES)
    each = sharing * max(activation_bytes(model, example) for example in examples) if device.type == "cpu" else 0
    advice = "use a larger machine" if model.is_light else "choose the laptop recipe"
    check_fits("This training", fixed + each, device, advice)
    return max(1, min(batch_size, int((free_on(device) - fixed) // each))) if each else batch_size
