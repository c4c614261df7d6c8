"""Trains, saves and runs the parser."""

import json
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from groundhog_common.errors import InputError
from modelzoo.annotation.discourse.features import Features, TurnEncoder
from modelzoo.annotation.discourse.network import Network
from modelzoo.annotation.layers import lacks
from modelzoo.dialogue import Dialogue, LabelledTurn
from modelzoo.progress import Progress

FORMAT = 1
BATCH = 8
NO_LABEL = -100


@dataclass(frozen=True)
class Plan:
    """Chosen by cross-validation on training data."""

    epochs: int = 10
    learning_rate: float = 1e-3
    word_learning_rate: float = 3e-2
    dropout: float = 0.4
    rare_act_boost: float = 0.2  # how much of each act's log-frequency is taken off its score
    seed: int = 0


def fit(features: Sequence[Features], labels: Sequence[Tensor], acts: int, plan: Plan, progress: Progress) -> Network:
    """`labels` are each dialogue's act numbers, with NO_LABEL where a turn has none."""
    torch.manual_seed(plan.seed)
    vectors = torch.cat([f.vectors for f in features])
    network = Network(vectors.shape[1], acts, plan.dropout)
    network.centre, network.spread = vectors.mean(0), vectors.std(0).clamp_min(1e-4)
    # The word buckets learn at a rate of their own.
    words = list(network.words.parameters())
    others = [parameter for name, parameter in network.named_parameters() if not name.startswith("words.")]
    optimizer = torch.optim.AdamW([{"params": others}, {"params": words}], weight_decay=0.05, fused=True)
    generator = random.Random(plan.seed)
    batches = [batch for _ in range(plan.epochs) for batch in like_lengths(features, generator)]
    rates = [plan.learning_rate, plan.word_learning_rate]
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, rates, len(batches) + 1, pct_start=0.15, anneal_strategy="linear"
    )
    progress.stage("Training", len(batches))
    curve: list[list[float]] = []
    losses = []
    for step, batch in enumerate(batches, 1):
        scores, links, _ = network([features[n] for n in batch])
        gold = pad_sequence([labels[n] for n in batch], batch_first=True, padding_value=NO_LABEL)
        linked = pad_sequence([features[n].parents >= 0 for n in batch], batch_first=True)
        loss = (
            cross_entropy(scores.flatten(0, 1), gold.flatten(), reduction="sum", label_smoothing=0.03)
            - links[linked].sum()
        )
        (loss * len(features) / BATCH / len(vectors)).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        losses.append(loss.item() / sum(len(labels[n]) for n in batch))
        if len(losses) >= len(batches) / 50:
            curve.append([step, sum(losses) / len(losses)])
            losses.clear()
            progress.curve({"train": curve, "valid": []})
        progress.advance()
    return network.eval()


def like_lengths(features: Sequence[Features], generator: random.Random) -> list[list[int]]:
    order = sorted(range(len(features)), key=lambda n: len(features[n].words) * generator.uniform(0.7, 1.3))
    batches = [order[start : start + BATCH] for start in range(0, len(order), BATCH)]
    return generator.sample(batches, len(batches))


def act_numbers(dialogue: Dialogue, acts: Sequence[str]) -> Tensor:
    return torch.tensor([acts.index(turn.act) if turn.act in acts else NO_LABEL for turn in dialogue.turns])


@dataclass
class DiscourseParser:
    encoder_source: str
    acts: list[str]
    network: Network
    act_bias: Tensor
    encoder: TurnEncoder
    name: str = "parser"

    @classmethod
    def train(
        cls, dialogues: Sequence[Dialogue], encoder_source: str, plan: Plan, progress: Progress
    ) -> "DiscourseParser":
        acts = sorted(
            {turn.act for dialogue in dialogues for turn in dialogue.turns if turn.act and turn.act != "unknown"}
        )
        if len(acts) < 2:
            raise InputError("A parser learns from turns with acts, and these have none. Import coarse-discourse.")
        encoder, labels = TurnEncoder(encoder_source), [act_numbers(dialogue, acts) for dialogue in dialogues]
        network = fit(encoder(dialogues, progress), labels, len(acts), plan, progress)
        counts = torch.bincount(torch.cat([row[row != NO_LABEL] for row in labels]), minlength=len(acts))
        return cls(encoder_source, acts, network, -plan.rare_act_boost * counts.log(), encoder)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        save_file({**self.network.state_dict(), "act_bias": self.act_bias}, folder / "parser.safetensors")
        description = {"format": FORMAT, "encoder": self.encoder_source, "acts": self.acts}
        (folder / "parser.json").write_text(json.dumps(description, indent=2), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, name: str = "parser", precision: str = "auto", source: str = "") -> "DiscourseParser":
        """`source` is where the encoder is now, if it has moved."""
        description = json.loads((folder / "parser.json").read_text(encoding="utf-8"))
        if description["format"] > FORMAT:
            raise InputError(f"The parser in {folder} was saved by a newer GroundHog. Upgrade to load it.")
        weights = load_file(folder / "parser.safetensors")
        bias, network = weights.pop("act_bias"), Network(len(weights["centre"]), len(description["acts"]))
        network.load_state_dict(weights)
        encoder = TurnEncoder(source or description["encoder"], precision)
        return cls(description["encoder"], description["acts"], network.eval(), bias, encoder, name)

    @torch.no_grad()
    def predict(self, features: Sequence[Features]) -> list[list[tuple[int, str]]]:
        """Each turn's parent and act."""
        found = []
        for start in range(0, len(features), 4 * BATCH):
            batch = features[start : start + 4 * BATCH]
            scores, _, parents = self.network(batch)
            for one, acts, links in zip(
                batch, (scores + self.act_bias).argmax(dim=2).tolist(), parents.tolist(), strict=True
            ):
                found.append([(links[turn], self.acts[acts[turn]]) for turn in range(len(one.words))])
        return found

    def annotate(self, dialogues: Sequence[Dialogue]) -> list[Dialogue]:
        def parsed(position: int, turn: LabelledTurn, parent: int, act: str) -> LabelledTurn:
            if not lacks(turn, "discourse"):
                return turn
            turn = replace(turn, act=act, act_by=self.name)
            return replace(turn, parent=parent, parent_by=self.name) if position and turn.parent is None else turn

        return [
            replace(dialogue, turns=tuple(parsed(n, turn, *found[n]) for n, turn in enumerate(dialogue.turns)))
            for dialogue, found in zip(dialogues, self.predict(self.encoder(dialogues)), strict=True)
        ]
