"""Any sequence-to-sequence or chat model, from the Hugging Face hub or a folder. Remote code is never run."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    GenerationConfig,
    LogitsProcessorList,
)

from groundhog_common.errors import InputError
from modelzoo.dialogue import Example
from modelzoo.nn import memory
from modelzoo.nn.answers import Answer
from modelzoo.nn.decoding import chooser
from modelzoo.nn.hardware import DTYPES, Shrinking, avoid_cudnn_attention
from modelzoo.nn.hub import loading, read_tokenizer
from modelzoo.nn.options import REPLY_TOKENS, Decoding
from modelzoo.progress import Progress
from modelzoo.systems.answers import written
from modelzoo.systems.prompts import fill
from modelzoo.systems.reasoning import decode_marking_reasoning

BATCH_SIZE = 16
SLOT = "GROUNDHOGPROMPT"


class HubModel:
    def __init__(self, source: str, prompt: str, decoding: Decoding, device: torch.device, precision: str) -> None:
        self.prompt, self.decoding = prompt, decoding
        self.max_tokens = decoding.max_tokens or REPLY_TOKENS
        avoid_cudnn_attention()
        with loading(source):
            config = AutoConfig.from_pretrained(source, trust_remote_code=False)
            self.seq2seq = config.is_encoder_decoder
            kind = AutoModelForSeq2SeqLM if self.seq2seq else AutoModelForCausalLM
            if not getattr(config, "quantization_config", None):  # or its weights are smaller than they count
                weights = memory.weights_in(lambda: kind.from_config(config, trust_remote_code=False))
                memory.check_loadable(source, weights * DTYPES[precision].itemsize, device)
            self.model = (
                kind.from_pretrained(source, trust_remote_code=False, dtype=DTYPES[precision]).to(device).eval()
            )
            self.tokenizer = read_tokenizer(source)
        self.tokenizer.padding_side = "right" if self.seq2seq else "left"
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        # The model's own sampling defaults must not apply unasked: the run's record is the whole truth.
        kept = ("bos_token_id", "eos_token_id", "decoder_start_token_id", "forced_bos_token_id")
        tokens = {name: getattr(self.model.generation_config, name, None) for name in kept}
        self.model.generation_config = GenerationConfig(**tokens, pad_token_id=self.tokenizer.pad_token_id)
        window = min(getattr(config, "max_position_embeddings", None) or 10**9, self.tokenizer.model_max_length)
        self.room = window - (0 if self.seq2seq else self.max_tokens)
        if self.room < 64:
            raise InputError(f"{source} holds {window} tokens, too few for a prompt and {self.max_tokens} more.")

    @property
    def end_tokens(self) -> set[int]:
        ends = self.model.generation_config.eos_token_id
        return set(ends if isinstance(ends, list) else [ends])

    def ids(self, text: str) -> list[int]:
        """Only the template's special tokens are special; typed ones are text. A long prompt loses its start."""
        if self.tokenizer.chat_template:
            frame = self.tokenizer.apply_chat_template(
                [{"role": "user", "content": SLOT}], tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
            before, after = (self.tokenizer.encode(part, add_special_tokens=False) for part in frame.split(SLOT))
        else:
            whole, inner = (self.tokenizer.encode(SLOT, add_special_tokens=special) for special in (True, False))
            start = whole.index(inner[0])
            before, after = whole[:start], whole[start + len(inner) :]
        body = self.tokenizer(text, add_special_tokens=False, split_special_tokens=True, verbose=False)["input_ids"]
        return [*before, *body[-max(self.room - len(before) - len(after), 1) :], *after]

    def __call__(self, examples: Sequence[Example], progress: Progress) -> list[Answer]:
        shrinking, replies = Shrinking(BATCH_SIZE, progress), list[Answer]()
        while len(replies) < len(examples):
            found = shrinking.run(lambda size: self.reply(examples[len(replies) : len(replies) + size]))
            replies.extend(found)
            progress.advance(len(found))
        return replies

    @torch.inference_mode()
    def reply(self, examples: Sequence[Example]) -> list[Answer]:
        ids = [self.ids(fill(self.prompt, example)) for example in examples]
        inputs = self.tokenizer.pad({"input_ids": ids}, return_tensors="pt").to(self.model.device)
        start = 0 if self.seq2seq else inputs["input_ids"].shape[1]
        options: dict[str, Any] = {"num_beams": 1, "no_repeat_ngram_size": 0}
        if self.decoding.strategy == "beam":
            options["num_beams"] = self.decoding.beams
            if self.seq2seq:  # a chat model's output holds its prompt, whose n-grams the stock ban would forbid
                options["no_repeat_ngram_size"] = self.decoding.no_repeat_ngram
        else:
            choose = chooser(self.decoding, [], [example.key for example in examples])

            def ours(tokens: Tensor, scores: Tensor) -> Tensor:
                """The stock ban on repeats would also forbid every trigram of the prompt."""
                chosen = choose(scores, list(range(len(examples))), tokens[:, start:].tolist())
                return torch.full_like(scores, -torch.inf).scatter(1, chosen[:, None], 0.0)

            options["logits_processor"] = LogitsProcessorList([ours])
        tokens = self.model.generate(**inputs, do_sample=False, max_new_tokens=self.max_tokens, **options)
        opening = decode_marking_reasoning(self.tokenizer, ids[0][-4:])
        # An encoder-decoder's output opens with a start token, which for BART is also its end token.
        return [self.answer(row, opening) for row in tokens[:, 1 if self.seq2seq else start :].tolist()]

    def answer(self, tokens: list[int], opening: str) -> Answer:
        cut_off = self.end_tokens.isdisjoint(tokens)
        return written(decode_marking_reasoning(self.tokenizer, tokens), cut_off=cut_off, opening=opening)
