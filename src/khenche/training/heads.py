"""The heads that turn an encoder's states into every task's probabilities.

Data sets label the same words differently. Each such *habit* gets its own last layer, and the
network learns to tell from a text which habit to answer in.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from khenche.schema import POLARITIES, Schemas

# Weights that only one aspect or habit uses learn more slowly than those that all share.
_OWN_SHARE = 0.3
_FAR_BELOW = -1e4


@dataclass(frozen=True)
class Layout:
    """The tasks of a network."""

    domains: Schemas
    aspect_habits: int = 1
    polarity_habits: int = 1
    rates: bool = False  # predicts stars and spam
    exclusive: bool = False  # every review has exactly one aspect

    @property
    def aspects(self) -> list[tuple[str, str]]:
        return [(domain, name) for domain, names in self.domains.items() for name in names]


class Labels(NamedTuple):
    """A distribution for each task, along the last axis. As a target, zeros mean not labelled."""

    polarity: Tensor  # review, habit, polarity
    polarity_habit: Tensor  # review, habit
    opinions: Tensor  # review, habit, aspect, polarity or (last) absent
    aspect_habit: Tensor  # review, habit
    domain: Tensor  # review, domain
    stars: Tensor  # review, 1 to 5
    spam: Tensor  # review, no or yes

    @classmethod
    def zeros(cls, reviews: int, layout: Layout) -> "Labels":
        shapes = [
            (layout.polarity_habits, len(POLARITIES)),
            (layout.polarity_habits,),
            (layout.aspect_habits, len(layout.aspects), len(POLARITIES) + 1),
            (layout.aspect_habits,),
            (len(layout.domains),),
            (5 * layout.rates,),
            (2 * layout.rates,),
        ]
        return cls(*(torch.zeros(reviews, *shape, dtype=torch.float16) for shape in shapes))

    def mixed_polarity(self) -> Tensor:
        """The polarities (review, polarity), averaged over the habits by how likely each is."""
        return (self.polarity_habit[:, None] @ self.polarity)[:, 0]

    def mixed_opinions(self) -> Tensor:
        """Likewise the chance of each pair: review, aspect, polarity."""
        mixed = self.aspect_habit[:, None] @ self.opinions.flatten(2)
        return mixed.reshape(mixed.shape[0], *self.opinions.shape[2:])[..., :-1]


class Outputs(NamedTuple):
    labels: Labels  # as logarithms
    scores: Tensor  # review, aspect, token: how much the token speaks of the aspect
    breaks: Tensor  # review, token: the log odds that a new passage starts here


class Heads(nn.Module):
    parts: Tensor
    temperatures: Tensor

    def __init__(self, layout: Layout, width: int) -> None:
        super().__init__()
        self.layout = layout
        aspects, size = len(layout.aspects), width // 4
        self.part_names, membership = _name_parts(layout)
        self.register_buffer("parts", membership, persistent=False)
        parts = len(self.part_names)
        # Each aspect attends to the tokens, and pools their values.
        self.queries = nn.Parameter(torch.randn(parts, width) * 0.01)
        self.values = nn.Linear(width, size)
        self.shared_verdict = nn.Parameter(torch.randn(size, 4) * 0.05)
        self.part_verdicts = nn.Parameter(torch.zeros(parts, size * 4))
        self.habit_verdicts = nn.Parameter(torch.zeros(aspects, size, layout.aspect_habits, 4))
        self.biases = nn.Parameter(torch.zeros(aspects, layout.aspect_habits, 4))
        self.context = nn.Parameter(torch.zeros(2 * size, aspects))
        self.breaks = nn.Linear(width, 1)
        # Two more attentions sum up the review as a whole.
        self.glances = nn.Parameter(torch.randn(2, width) * 0.01)
        self.summary = nn.Linear(2 * width + 1, 2 * size)
        self.polarity = nn.Linear(2 * size, layout.polarity_habits * len(POLARITIES))
        self.register_buffer("temperatures", torch.ones(layout.polarity_habits, 1))
        self._sizes = [layout.polarity_habits, layout.aspect_habits, len(layout.domains)]
        self._sizes += [5, 2] * layout.rates
        self.traits = nn.Linear(2 * size, sum(self._sizes))

    def forward(self, states: Tensor, lengths: Tensor) -> Outputs:
        steps = torch.arange(states.shape[1], device=states.device)
        padding = (steps >= lengths[:, None])[:, None] * _FAR_BELOW
        queries = torch.cat([self.breaks.weight, self.glances, self.parts @ self.queries])
        scores = (states @ queries.T).transpose(1, 2) + padding
        breaks, glances, scores = scores[:, 0] + self.breaks.bias, scores[:, 1:3], scores[:, 3:]

        gist = (glances.softmax(2) @ states).flatten(1)
        # In bfloat16 these logits drift together until rounding swallows their differences.
        with torch.autocast(states.device.type, enabled=False):
            size = lengths[:, None].float().log() / 4
            summary = self.summary(torch.cat([gist.float(), size], 1)).relu()
            polarity = self.polarity(summary).reshape(-1, self.layout.polarity_habits, 3)
            polarity = (polarity / self.temperatures).log_softmax(2)
            polarity_habit, aspect_habit, domain, *ratings = (
                part.log_softmax(1) for part in self.traits(summary).split(self._sizes, 1)
            )
        stars, spam = ratings or (summary[:, :0], summary[:, :0])
        opinions = self._opinions(states, scores, summary)
        labels = Labels(polarity, polarity_habit, opinions, aspect_habit, domain, stars, spam)
        return Outputs(labels, scores, breaks)

    @torch.no_grad()
    def inherit(self, other: "Heads") -> None:
        """Start from what `other` knows: its shared layers, and any aspect names in common."""
        for name in ("values", "breaks", "summary"):
            self.get_submodule(name).load_state_dict(other.get_submodule(name).state_dict())
        self.shared_verdict.copy_(other.shared_verdict)
        self.glances.copy_(other.glances)
        self.polarity.weight.copy_(other.polarity.weight[-len(POLARITIES) :])
        self.polarity.bias.copy_(other.polarity.bias[-len(POLARITIES) :])
        for ours, part in enumerate(self.part_names):
            if part in other.part_names:
                theirs = other.part_names.index(part)
                self.queries[ours] = other.queries[theirs]
                self.part_verdicts[ours] = other.part_verdicts[theirs]

    def _opinions(self, states: Tensor, scores: Tensor, summary: Tensor) -> Tensor:
        aspects, size, habits, _ = self.habit_verdicts.shape
        pooled = scores.softmax(2) @ self.values(states).relu()
        own = (self.parts @ self.part_verdicts).reshape(aspects, size, 1, 4) + self.habit_verdicts
        weights = (self.shared_verdict[:, None] + _OWN_SHARE * own).flatten(2)
        logits = (pooled.transpose(0, 1) @ weights).reshape(aspects, states.shape[0], habits, 4)
        logits = (logits + self.biases[:, None]).permute(1, 2, 0, 3)
        # The strongest token's score counts toward the mention, which ties attention to evidence.
        strength = scores.amax(2) + _OWN_SHARE * summary @ self.context - 2
        mention = logits[..., 3] + strength[:, None]
        polarities = logits[..., :3].log_softmax(3)
        present = functional.logsigmoid(mention)
        absent = present - mention
        return torch.cat([polarities + present[..., None], absent[..., None]], 3)


def _name_parts(layout: Layout) -> tuple[list[str], Tensor]:
    """Which parts each aspect is the sum of: itself, and each side of ENTITY#ATTRIBUTE.

    So a rare aspect borrows from the common ones that share its entity or its attribute.
    """
    owned = [[f"{domain}/{name}", *name.split("#")] for domain, name in layout.aspects]
    parts = sorted({part for names in owned for part in names})
    membership = torch.tensor([[float(part in names) for part in parts] for names in owned])
    return parts, membership.reshape(len(owned), len(parts))
