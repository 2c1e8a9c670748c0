"""The heads that turn an encoder's states into every task's probabilities.

Data sets label the same words differently. Each such annotation *style* gets its own last layer,
and the network learns to tell from a text which style to answer in.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from khenche.model.marks import CONTINUES, OPENS
from khenche.schema import POLARITIES, Schemas

# Weights that only one aspect or style uses learn more slowly than those that all share.
_OWN_SHARE = 0.3
_FAR_BELOW = -1e4


@dataclass(frozen=True)
class Layout:
    """The tasks of a network."""

    domains: Schemas
    aspect_styles: int = 1
    polarity_styles: int = 1
    rates: bool = False  # predicts stars and spam
    exclusive: bool = False  # every review has exactly one aspect

    @property
    def aspects(self) -> list[tuple[str, str]]:
        return [(domain, name) for domain, names in self.domains.items() for name in names]

    def span(self, domain: int) -> slice:
        """Where a domain's aspects stand among all the aspects."""
        counts = [len(names) for names in self.domains.values()]
        return slice(sum(counts[:domain]), sum(counts[: domain + 1]))


class Labels(NamedTuple):
    """A distribution for each task, along the last axis. As a target, zeros mean not labelled."""

    polarity: Tensor  # review, style, polarity
    polarity_style: Tensor  # review, style
    opinions: Tensor  # review, style, aspect of the review's domain, polarity or (last) absent
    aspect_style: Tensor  # review, style
    stars: Tensor  # review, 1 to 5
    spam: Tensor  # review, no or yes

    @classmethod
    def zeros(cls, reviews: int, layout: Layout) -> "Labels":
        shapes = [
            (layout.polarity_styles, len(POLARITIES)),
            (layout.polarity_styles,),
            (layout.aspect_styles, max(map(len, layout.domains.values())), len(POLARITIES) + 1),
            (layout.aspect_styles,),
            (5 * layout.rates,),
            (2 * layout.rates,),
        ]
        return cls(*(torch.zeros(reviews, *shape, dtype=torch.float16) for shape in shapes))

    def mixed_polarity(self) -> Tensor:
        """The polarities (review, polarity), averaged over the styles by how likely each is."""
        return (self.polarity_style[:, None] @ self.polarity)[:, 0]

    def mixed_opinions(self) -> Tensor:
        """Likewise the chance of each pair: review, aspect, polarity."""
        mixed = self.aspect_style[:, None] @ self.opinions.flatten(2)
        return mixed.reshape(mixed.shape[0], *self.opinions.shape[2:])[..., :-1]


class Outputs(NamedTuple):
    labels: Labels  # as logarithms
    scores: Tensor  # review, aspect, token: how much the token speaks of the aspect
    marks: Tensor  # review, token, mark up to TARGET: logits


class Heads(nn.Module):
    parts: Tensor
    temperatures: Tensor

    def __init__(self, layout: Layout, width: int) -> None:
        super().__init__()
        self.layout = layout
        aspects, size = len(layout.aspects), 3 * width // 8
        self.part_names, membership = _name_parts(layout)
        self.register_buffer("parts", membership, persistent=False)
        parts = len(self.part_names)
        self.features = nn.Linear(width, size)
        self.marks = nn.Linear(size, CONTINUES)
        # Each aspect attends to the tokens, and pools their features and kinds of remark.
        pooled = size + OPENS
        self.queries = nn.Parameter(torch.randn(parts, width) * 0.01)
        self.shared_verdict = nn.Parameter(torch.randn(pooled, 4) * 0.05)
        self.part_verdicts = nn.Parameter(torch.zeros(parts, pooled * 4))
        self.style_verdicts = nn.Parameter(torch.zeros(aspects, pooled, layout.aspect_styles, 4))
        self.biases = nn.Parameter(torch.zeros(aspects, layout.aspect_styles, 4))
        self.context = nn.Parameter(torch.zeros(width // 2, aspects))
        # Attention may rest anywhere in a review, so these say which passages have an aspect.
        self.locators = nn.Parameter(torch.zeros(parts, width + 1))
        # Two more attentions sum up the review as a whole.
        self.summary_queries = nn.Parameter(torch.randn(2, width) * 0.01)
        self.summary = nn.Linear(2 * width + OPENS + 1, width // 2)
        self.polarity = nn.Linear(width // 2, layout.polarity_styles * len(POLARITIES))
        self.register_buffer("temperatures", torch.ones(layout.polarity_styles, 1))
        self._sizes = [layout.polarity_styles, layout.aspect_styles, *[5, 2] * layout.rates]
        self.styles_and_ratings = nn.Linear(width // 2, sum(self._sizes))

    def forward(self, states: Tensor, lengths: Tensor, domain: int) -> Outputs:
        """All the reviews of a batch are of one domain."""
        own = self.layout.span(domain)
        real = (torch.arange(states.shape[1], device=states.device) < lengths[:, None]).float()
        queries = torch.cat([self.summary_queries, self.parts[own] @ self.queries])
        scores = (states @ queries.T).transpose(1, 2) + ((1 - real) * _FAR_BELOW)[:, None]
        attention, scores = scores.softmax(2), scores[:, 2:]
        features = self.features(states).relu()
        marks = self.marks(features).float()
        kinds = marks[..., :OPENS].softmax(2) * real[..., None]

        gist = (attention[:, :2] @ states).flatten(1)
        # In bfloat16 these logits drift together until rounding swallows their differences.
        with torch.autocast(states.device.type, enabled=False):
            size = lengths[:, None].float().log() / 4
            summary = self.summary(torch.cat([gist.float(), kinds.amax(1), size], 1)).relu()
            polarity = self.polarity(summary).reshape(-1, self.layout.polarity_styles, 3)
            polarity = (polarity / self.temperatures).log_softmax(2)
            polarity_style, aspect_style, *ratings = (
                part.log_softmax(1)
                for part in self.styles_and_ratings(summary).split(self._sizes, 1)
            )
        stars, spam = ratings or (summary[:, :0], summary[:, :0])
        if own.start == own.stop:
            opinions = summary.new_zeros(states.shape[0], self.layout.aspect_styles, 0, 4)
        else:
            pooled = torch.cat([attention[:, 2:] @ features, attention[:, 2:] @ kinds], 2)
            opinions = self._opinions(pooled, scores, summary, own)
        labels = Labels(polarity, polarity_style, opinions, aspect_style, stars, spam)
        return Outputs(labels, scores, marks)

    def mentions(self, states: Tensor, domain: int) -> Tensor:
        """The log odds that a token's passage speaks of an aspect: review, token, aspect."""
        weights = self.parts[self.layout.span(domain)] @ self.locators
        return states @ weights[:, 1:].T + (weights[:, 0] - 3)

    @torch.no_grad()
    def inherit(self, other: "Heads") -> None:
        """Start from what `other` knows: its shared layers, and any aspect names in common."""
        for name in ("features", "marks", "summary"):
            self.get_submodule(name).load_state_dict(other.get_submodule(name).state_dict())
        self.shared_verdict.copy_(other.shared_verdict)
        self.summary_queries.copy_(other.summary_queries)
        self.polarity.weight.copy_(other.polarity.weight[-len(POLARITIES) :])
        self.polarity.bias.copy_(other.polarity.bias[-len(POLARITIES) :])
        for ours, part in enumerate(self.part_names):
            if part in other.part_names:
                theirs = other.part_names.index(part)
                for name in ("queries", "part_verdicts", "locators"):
                    self.get_parameter(name)[ours] = other.get_parameter(name)[theirs]

    def _opinions(self, pooled: Tensor, scores: Tensor, summary: Tensor, own: slice) -> Tensor:
        aspects, (_, size, styles, _) = own.stop - own.start, self.style_verdicts.shape
        verdicts = (self.parts[own] @ self.part_verdicts).reshape(aspects, size, 1, 4)
        weights = self.shared_verdict[:, None] + _OWN_SHARE * (verdicts + self.style_verdicts[own])
        logits = (pooled.transpose(0, 1) @ weights.flatten(2)).reshape(aspects, -1, styles, 4)
        logits = (logits + self.biases[own, None]).permute(1, 2, 0, 3)
        # The strongest token's score counts toward the mention, which ties attention to evidence.
        strength = scores.amax(2) + _OWN_SHARE * summary @ self.context[:, own] - 2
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
