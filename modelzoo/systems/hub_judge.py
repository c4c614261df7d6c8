"""A hub model as a judge. Each line of its answer is begun for it, and it writes the rest.

Small models seldom keep to a form by themselves. Their words are still their own: nothing limits them to the answers
that are allowed, so one that says something else is unreadable.
"""

from typing import Any

import torch

from groundhog_common.judging import Request, Written
from modelzoo.nn.decoding import cache_argument
from modelzoo.nn.devices import best_device
from modelzoo.nn.hardware import resolve_precision
from modelzoo.nn.options import Decoding
from modelzoo.systems.hub_model import HubModel

LINE_TOKENS = 32


class HubJudge:
    def __init__(self, source: str) -> None:
        device = best_device()
        self.hub = HubModel(source, "", Decoding(max_tokens=LINE_TOKENS), device, resolve_precision("auto", device))
        self.cache_name = cache_argument(self.hub.model)

    def encode(self, text: str) -> list[int]:
        return self.hub.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)

    @torch.inference_mode()
    def __call__(self, request: Request) -> Written:
        hub, prompt = self.hub, self.hub.ids(request.prompt)
        form = len(self.encode("\n".join([request.heading, *request.starts]))) + LINE_TOKENS * len(request.starts)
        if len(prompt) + (0 if hub.seq2seq else form) >= hub.room:  # `ids` has dropped the start of a longer one
            return Written("", f"The prompt is longer than the {hub.room:,} tokens that the model reads.")
        state: dict[str, Any] = {}
        if hub.seq2seq:
            state["encoder_outputs"] = hub.model.get_encoder()(self.tensor(prompt))
            prompt = [hub.model.generation_config.decoder_start_token_id]
        unread, lines = prompt + self.encode(request.heading), [request.heading]
        for start in request.starts:
            rest = self.finish_line(unread + self.encode(f"\n{start}"), state)
            closing = '"' if start.endswith('"') else ""
            lines.append(start + rest + closing)
            unread = self.encode(closing)
        return Written("\n".join(lines))

    def finish_line(self, unread: list[int], state: dict[str, Any]) -> str:
        """Greedily. `state` holds what the model has read so far."""
        tokens: list[int] = []
        while len(tokens) < LINE_TOKENS:
            given = {"decoder_input_ids": self.tensor(unread)} if self.hub.seq2seq else self.causal_inputs(unread)
            output = self.hub.model(**given, **state, use_cache=True)
            state[self.cache_name], token = output[self.cache_name], int(output.logits[0, -1].argmax())
            if token in self.hub.end_tokens or not {"\n", '"'}.isdisjoint(self.hub.tokenizer.decode([token])):
                break
            tokens.append(token)
            unread = [token]
        return self.hub.tokenizer.decode(tokens, skip_special_tokens=True)

    def causal_inputs(self, unread: list[int]) -> dict[str, Any]:
        return {"input_ids": self.tensor(unread), "logits_to_keep": 1}

    def tensor(self, ids: list[int]) -> torch.Tensor:
        return torch.tensor([ids], device=self.hub.model.device)
