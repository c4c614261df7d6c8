"""Batched generation. In fp32, a reply does not depend on its batch."""

from collections.abc import Callable, Sequence

import torch
from transformers.modeling_outputs import BaseModelOutput

from modelzoo.dialogue import Example
from modelzoo.nn.answers import Answer, Outcome
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.decoding import chooser, decode
from modelzoo.nn.hardware import Shrinking
from modelzoo.nn.linearize import Encoded
from modelzoo.nn.model import GroundHog, padded_with_mask
from modelzoo.nn.options import Decoding
from modelzoo.progress import Progress

BATCH_SIZE = 32


def generate(
    checkpoint: Checkpoint,
    examples: Sequence[Example],
    decoding: Decoding | None = None,
    *,
    batch_size: int = BATCH_SIZE,
) -> list[str]:
    return [answer.text for answer in generate_answers(checkpoint, examples, decoding, batch_size=batch_size)]


def generate_answers(
    checkpoint: Checkpoint,
    examples: Sequence[Example],
    decoding: Decoding | None = None,
    *,
    batch_size: int = BATCH_SIZE,
    progress: Progress | None = None,
) -> list[Answer]:
    """A reply to each example, in their order, in the precision of the model's weights."""
    decoding = decoding or Decoding()
    model, tokenizer = checkpoint.model.eval(), checkpoint.tokenizer
    encoded = [checkpoint.linearize(example) for example in examples]
    banned = sorted({*tokenizer.all_special_ids, *checkpoint.linearize.marker.values()} - {tokenizer.eos_token_id})
    max_tokens = decoding.max_tokens or model.caps.target

    def reply(places: list[int]) -> list[list[int]]:
        states = model.encode([encoded[place] for place in places])
        if decoding.strategy == "beam":
            return beam_search(model, states, decoding, banned, max_tokens)
        return decode(model.bart, states, chooser(decoding, banned, [examples[p].key for p in places]), max_tokens)

    def answer(tokens: list[int]) -> Answer:
        text = tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False).strip()
        ended = tokenizer.eos_token_id in tokens[1:]  # BART's decoder also starts with this token
        return Answer(text, Outcome.ANSWERED if ended else Outcome.CUT_OFF)

    return [answer(tokens) for tokens in in_batches(encoded, reply, batch_size, progress or Progress())]


@torch.inference_mode()
def in_batches(
    encoded: Sequence[Encoded], reply: Callable[[list[int]], list[list[int]]], size: int, progress: Progress
) -> list[list[int]]:
    """Examples of like length go together, since the decoder pads what it attends to."""
    order = sorted(range(len(encoded)), key=lambda place: -len(encoded[place].inputs["main"]))
    shrinking, replies = Shrinking(size, progress), dict[int, list[int]]()
    while len(replies) < len(order):
        found = shrinking.run(lambda size: reply(order[len(replies) : len(replies) + size]))
        replies.update(zip(order[len(replies) :], found, strict=False))
        progress.advance(len(found))
    return [replies[place] for place in range(len(order))]


def beam_search(
    model: GroundHog, encoded: list[torch.Tensor], decoding: Decoding, banned: list[int], max_tokens: int
) -> list[list[int]]:
    states, mask = padded_with_mask(encoded)
    config = model.bart.config
    start = torch.tensor([[config.decoder_start_token_id, config.bos_token_id]] * len(encoded), device=states.device)
    return model.bart.generate(
        encoder_outputs=BaseModelOutput(last_hidden_state=states),
        attention_mask=mask.long(),
        decoder_input_ids=start,
        do_sample=False,
        num_beams=decoding.beams,
        no_repeat_ngram_size=decoding.no_repeat_ngram,
        max_new_tokens=max_tokens - 1,
        suppress_tokens=banned,
    ).tolist()
