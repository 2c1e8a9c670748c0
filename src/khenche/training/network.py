"""An encoder with its heads, and the loss that trains them."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional

from khenche.model.batching import batches
from khenche.model.vocabulary import Integers
from khenche.training.dataset import UNMARKED, Batch, Dataset
from khenche.training.encoder import Encoder
from khenche.training.heads import Heads, Labels, Layout, Outputs

_TASK_WEIGHTS = {"polarity": 2.0, "polarity_habit": 0.3, "aspect_habit": 0.3, "stars": 0.5}
_PASSAGE_WEIGHT, _BREAK_WEIGHT = 0.2, 0.1


class TrainableNetwork(nn.Module):
    bits: Tensor

    def __init__(self, encoder: Encoder, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        self.encoder = encoder
        self.heads = Heads(layout, encoder.width)
        # For pretraining: turns a masked token's state into the vector of a guessed word.
        size = encoder.table().shape[1]
        self.guesser = nn.Sequential(nn.Linear(encoder.width, size), nn.GELU(), nn.LayerNorm(size))
        places = [layout.domains[domain].index(name) for domain, name in layout.aspects]
        bits = [1 << place if place < 63 else 0 for place in places]
        self.register_buffer(
            "bits", torch.tensor(bits, dtype=torch.int64)[:, None], persistent=False
        )

    @property
    def device(self) -> torch.device:
        return self.bits.device

    def forward(self, batch: Batch) -> Outputs:
        outputs: Outputs = self.heads(self.encoder(batch.ids, batch.lengths), batch.lengths)
        return outputs

    def guess_words(self, states: Tensor, among: int | None = None) -> Tensor:
        """A score for each word of the vocabulary, or for the first `among`."""
        table = functional.normalize(self.encoder.table(among), dim=1)
        scores: Tensor = self.guesser(states) @ table.T
        return scores

    def label_loss(self, states: Tensor, batch: Batch) -> Tensor:
        """The loss for each review, averaged."""
        outputs: Outputs = self.heads(states, batch.lengths)
        loss = states.new_zeros(())
        for task, target, logs in zip(Labels._fields, batch.labels, outputs.labels, strict=True):
            habits = target.shape[1] if target.dim() > 2 else 1
            loss = loss - (target * logs).sum() * (_TASK_WEIGHTS.get(task, 1.0) / habits)

        # A mentioned aspect should attend to its passages.
        marked = (batch.passages[:, None] & self.bits) != 0
        inside = (outputs.scores.softmax(2) * marked).sum(2)
        mentioned = batch.labels.opinions[..., :-1].sum(3).amax(1) * marked.any(2)
        loss = loss - _PASSAGE_WEIGHT * (mentioned * (inside + 1e-4).log()).sum()
        breaks = functional.binary_cross_entropy_with_logits(
            outputs.breaks,
            batch.breaks.float(),
            (batch.breaks != UNMARKED).float(),
            reduction="sum",
        )
        return (loss + _BREAK_WEIGHT * breaks) / len(states)

    def predict(self, dataset: Dataset) -> Labels:
        """The probabilities of every review's labels."""
        dataset = dataset.to(self.device)
        labels = Labels(*(torch.zeros_like(label) for label in dataset.labels))
        self.eval()
        with torch.no_grad():
            for rows in self.reading_order(dataset):
                index = torch.from_numpy(rows).to(self.device, non_blocking=True)
                for label, logs in zip(labels, self(dataset.batch(rows)).labels, strict=True):
                    label[index] = logs.exp().half()
        return Labels(*(label.cpu() for label in labels))

    def reading_order(self, dataset: Dataset) -> Iterator[Integers]:
        """Every review's row once, in batches of similar length."""
        order = dataset.lengths.argsort(kind="stable")
        tokens = 4096 if self.device.type == "cpu" else 65536
        return (order[batch] for batch in batches(dataset.lengths[order], tokens, tokens // 8))


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
