"""Takes the turns in order, and gives each a parent and an act from what came before it."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, one_hot
from torch.nn.utils.rnn import pad_sequence

from modelzoo.annotation.discourse.features import SHAPE_FEATURES, WORD_BUCKETS, Features

REACH = 20  # a turn may answer one of this many before it, or the first
WIDTH = 192
DISTANCES = 12
PAIR_FEATURES = DISTANCES + 10


class Network(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, vector_width: int, acts: int, dropout: float = 0.4) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(vector_width))
        self.register_buffer("spread", torch.ones(vector_width))
        self.drop = nn.Dropout(dropout)
        self.meaning = nn.Linear(vector_width, WIDTH)
        self.shape = nn.Linear(SHAPE_FEATURES, WIDTH)
        self.words = nn.EmbeddingBag(WORD_BUCKETS, acts, mode="sum")
        nn.init.zeros_(self.words.weight)
        self.context = nn.GRU(WIDTH, WIDTH // 2, batch_first=True)
        self.structure = nn.GRUCell(WIDTH + acts + 1, WIDTH // 2)
        # Each head's first layer is split by its inputs, so that a turn's part is computed once.
        self.link_child, self.act_child = (nn.Linear(WIDTH + WIDTH // 2, WIDTH) for _ in range(2))
        self.link_parent, self.act_parent = (nn.Linear(WIDTH + WIDTH // 2 + acts, WIDTH) for _ in range(2))
        self.link_pair, self.act_pair = (nn.Linear(PAIR_FEATURES, WIDTH) for _ in range(2))
        self.link_match = nn.Linear(WIDTH, WIDTH, bias=False)
        self.link_out = nn.Linear(WIDTH, 1)
        self.act_out = nn.Linear(WIDTH, acts)

    def forward(self, batch: Sequence[Features]) -> tuple[Tensor, Tensor, Tensor]:
        """Act scores [batch, turns, acts], each link's log-probability [batch, turns], and the parents.

        A known parent is used as it is; any other is the best-scoring one.
        """

        def padded(rows: Sequence[Tensor], value: int = 0) -> Tensor:
            return pad_sequence(list(rows), batch_first=True, padding_value=value)

        vectors = (padded([f.vectors for f in batch]) - self.centre) / self.spread
        speakers, known = padded([f.speakers for f in batch], -1), padded([f.parents for f in batch])
        turns = torch.tanh(self.meaning(self.drop(vectors)) + self.shape(padded([f.shapes for f in batch])))
        own = self.drop(torch.cat([turns, self.context(self.drop(turns))[0]], dim=2))
        link_child, act_child = self.link_child(own), self.act_child(own)
        lexical = padded(self.lexical(batch).split([len(f.words) for f in batch]))
        rows, size = torch.arange(len(batch)), turns.shape[1]

        parents = torch.zeros(len(batch), size, dtype=torch.long)
        depth, replies = torch.zeros(len(batch), size), torch.zeros(len(batch), size)
        states: list[Tensor] = []
        as_parent: list[Tensor] = []
        as_candidate: list[Tensor] = []
        acts, links = [], []

        def pair_features(turn: int, earlier: Tensor) -> Tensor:
            """`earlier` is [batch, candidates]."""
            me, them = speakers[:, turn, None], speakers.gather(1, earlier)
            flags = [
                earlier == 0,
                me == them,
                (me == speakers[:, :1]).expand_as(earlier),
                them == speakers[:, :1],
                me == speakers.gather(1, parents.gather(1, earlier)),
                replies.gather(1, earlier) > 0,
                replies.gather(1, earlier).log1p(),
                depth.gather(1, earlier).log1p(),
                (speakers[:, :turn] == me).any(dim=1, keepdim=True).expand_as(earlier),
                4 * cosine_similarity(vectors[:, turn, None], vectors[rows[:, None], earlier], dim=2),
            ]
            distance = one_hot((turn - earlier).clamp(max=DISTANCES - 1), DISTANCES)
            return torch.cat([distance, torch.stack([flag.float() for flag in flags], dim=2)], dim=2)

        for turn in range(size):
            link, state, hidden = torch.zeros(len(batch)), turns.new_zeros(len(batch), WIDTH // 2), act_child[:, turn]
            if turn:
                places = [0, *range(max(1, turn - REACH), turn)]
                candidates = torch.tensor(places).expand(len(batch), -1)
                match = self.link_match(turns[:, turn, None] * turns[:, places])
                pairs = torch.stack([as_candidate[p] for p in places], dim=1) + self.link_pair(
                    pair_features(turn, candidates)
                )
                scores = self.link_out(torch.tanh(link_child[:, turn, None] + pairs + match))[..., 0].log_softmax(dim=1)
                parent = torch.where(known[:, turn] < 0, candidates[rows, scores.argmax(dim=1)], known[:, turn])
                is_parent = candidates == parent[:, None]  # all false where a known parent is out of reach
                link = torch.where(is_parent, scores, 0).sum(dim=1)
                chosen = list(enumerate(parent.tolist()))
                state = torch.stack([states[p][row] for row, p in chosen])
                hidden = hidden + torch.stack([as_parent[p][row] for row, p in chosen])
                hidden = hidden + self.act_pair(pair_features(turn, parent[:, None])[:, 0])
                parents[:, turn], depth[:, turn] = parent, depth[rows, parent] + 1
                replies[rows, parent] += 1
            acts.append(self.act_out(self.drop(torch.relu(hidden))) + lexical[:, turn])
            links.append(link)
            # The structure grows from the parser's own predictions, in training too.
            believed = acts[-1].detach().softmax(dim=1)
            same_speaker = (speakers[:, turn] == speakers[rows, parents[:, turn]])[:, None]
            states.append(self.structure(torch.cat([self.drop(turns[:, turn]), believed, same_speaker], dim=1), state))
            summary = torch.cat([self.drop(turns[:, turn]), states[-1], 3 * believed], dim=1)
            as_parent.append(self.act_parent(summary))
            as_candidate.append(self.link_parent(summary))
        return torch.stack(acts, dim=1), torch.stack(links, dim=1), parents

    def lexical(self, batch: Sequence[Features]) -> Tensor:
        bags = [bag for features in batch for bag in features.words]
        offsets = torch.tensor([0, *accumulate(map(len, bags))][:-1])
        weights = torch.tensor([len(bag) ** -0.5 for bag in bags for _ in bag])
        return self.words(torch.tensor([word for bag in bags for word in bag]), offsets, weights)
