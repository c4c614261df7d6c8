"""Makes, saves and loads a model with its tokenizer. A checkpoint is a stock BART folder and two more files."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, BartForConditionalGeneration, GenerationConfig

from groundhog_common.errors import InputError
from modelzoo.nn import memory
from modelzoo.nn.devices import CPU
from modelzoo.nn.fast.packed import run_packed_encoders
from modelzoo.nn.hub import loading, read_tokenizer
from modelzoo.nn.inference import prepare
from modelzoo.nn.light import light_model
from modelzoo.nn.linearize import Linearizer
from modelzoo.nn.markers import MARKERS
from modelzoo.nn.model import GroundHog
from modelzoo.nn.options import Caps, Setting

FORMAT = 2  # adds `shared_encoder`
DESCRIPTION = "groundhog.json"
SUPPLEMENTARY_WEIGHTS = "supplementary.safetensors"


@dataclass
class Checkpoint:
    model: GroundHog
    tokenizer: Any

    @cached_property
    def linearize(self) -> Linearizer:
        return Linearizer(self.tokenizer, self.model.setting, self.model.caps)

    @classmethod
    def from_base(cls, base: str, setting: Setting, caps: Caps, seed: int = 0, *, light: bool = False) -> "Checkpoint":
        """An untrained model from a pretrained BART, by hub name or folder."""
        with loading(base):
            config = AutoConfig.from_pretrained(base, trust_remote_code=False)
            if config.model_type != "bart":
                raise InputError(f"{base} is not a BART model.")
            weights = memory.weights_in(
                lambda: GroundHog(BartForConditionalGeneration(config), setting, caps, shared_encoder=light)
            )
            memory.check_loadable(base, weights * memory.FLOAT_BYTES, CPU)
            bart, tokenizer = read_bart(base)
        if caps.main > bart.config.max_position_embeddings:
            raise InputError(
                f"{base} reads {bart.config.max_position_embeddings} tokens; the recipe needs {caps.main}."
            )
        torch.manual_seed(seed)
        add_markers(bart, tokenizer)
        # The base model's own decoding defaults (four beams, for bart-base) must not apply unasked.
        bart.generation_config = GenerationConfig(
            bos_token_id=tokenizer.bos_token_id,
            eos_token_id=tokenizer.eos_token_id,
            pad_token_id=tokenizer.pad_token_id,
            decoder_start_token_id=bart.config.decoder_start_token_id,
        )
        model = light_model(bart, setting, caps) if light else GroundHog(bart, setting, caps, run_packed_encoders)
        return cls(model, tokenizer)

    @classmethod
    def load(cls, folder: Path | str) -> "Checkpoint":
        folder = Path(folder)
        description = json.loads((folder / DESCRIPTION).read_text(encoding="utf-8"))
        if description["format"] > FORMAT:
            raise InputError(f"The model in {folder} was saved by a newer GroundHog. Upgrade to load it.")
        bart, tokenizer = read_bart(str(folder))
        setting, caps = Setting.from_dict(description["setting"]), Caps(**description["caps"])
        shared = description.get("shared_encoder", False)
        model = GroundHog(bart, setting, caps, run_packed_encoders, shared_encoder=shared)
        saved = load_file(folder / SUPPLEMENTARY_WEIGHTS)
        with torch.no_grad():
            for name, parameter in supplementary_weights(model).items():
                parameter.copy_(saved[name])
        return cls(model.eval(), tokenizer)

    def for_replies(self, device: torch.device, precision: str) -> "Checkpoint":
        """In place. The model can then neither be trained nor saved."""
        prepare(self.model, device, precision)
        return self

    def save(self, folder: Path) -> None:
        model = self.model
        # Little of a light model has changed, so it is not worth twice the disk. It still loads in fp32.
        model.bart.save_pretrained(folder, state_dict=in_half_precision(model.bart) if model.is_light else None)
        self.tokenizer.save_pretrained(folder)
        save_file({n: p.detach() for n, p in supplementary_weights(model).items()}, folder / SUPPLEMENTARY_WEIGHTS)
        description = {
            "format": FORMAT,
            "setting": asdict(model.setting),
            "caps": asdict(model.caps),
            "shared_encoder": model.shared_encoder,
        }
        (folder / DESCRIPTION).write_text(json.dumps(description, indent=2), encoding="utf-8")


def in_half_precision(bart: Any) -> dict[str, torch.Tensor]:
    """named_parameters lists the shared embedding once, as a saved model must."""
    return {name: parameter.detach().half() for name, parameter in bart.named_parameters()} | {
        "final_logits_bias": bart.final_logits_bias
    }


def read_bart(source: str) -> tuple[Any, Any]:
    tokenizer = read_tokenizer(source)
    return BartForConditionalGeneration.from_pretrained(source, dtype=torch.float32), tokenizer


def supplementary_weights(model: GroundHog) -> dict[str, torch.nn.Parameter]:
    """named_parameters lists the shared embedding once, under `bart`."""
    return {name: parameter for name, parameter in model.named_parameters() if not name.startswith("bart.")}


def add_markers(bart: Any, tokenizer: Any) -> None:
    """Each new marker starts as the mean of the pieces that spell it, so `<answer>` starts near "answer"."""
    new = [marker for marker in MARKERS if marker not in tokenizer.get_added_vocab()]
    spellings = [tokenizer(" " + marker[1:-1], add_special_tokens=False)["input_ids"] for marker in new]
    tokenizer.add_tokens(new, special_tokens=True)
    embedding = bart.resize_token_embeddings(len(tokenizer), mean_resizing=False).weight
    with torch.no_grad():
        for token, pieces in zip(tokenizer.convert_tokens_to_ids(new), spellings, strict=True):
            embedding[token] = embedding[pieces].mean(dim=0)
