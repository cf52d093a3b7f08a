"""Train the networks that judge each block."""

from itertools import pairwise

import numpy as np
import torch

from aro.extract.article.tokens import Array

WIDTHS = (32, 16, 1)
BATCH = 512
DROPOUT = 0.28
LEARNING_RATE = 5e-3
WEIGHT_DECAY = 0.5


def fit_networks(looks: Array, wanted: Array, costs: Array, count: int, steps: int) -> dict[str, Array]:
    """`looks` has a row for each block. A block is drawn the more often, the more a mistake on it costs."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    shares = (costs / costs.sum()).astype(np.float32)
    mean = shares @ looks
    scale = 1 / (np.sqrt(shares @ (looks - mean) ** 2) + 0.05)
    inputs, targets = torch.tensor((looks - mean) * scale), torch.tensor(wanted, dtype=torch.float32)
    sizes = list(pairwise((looks.shape[1], *WIDTHS)))
    matrices = [(torch.randn(count, *size) * 0.6 / size[0] ** 0.5).requires_grad_() for size in sizes]
    biases = [torch.zeros(count, 1, width, requires_grad=True) for width in WIDTHS]
    optimizer = torch.optim.AdamW(matrices + biases, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, steps, pct_start=0.15)
    for batch in np.random.default_rng(0).choice(len(costs), (steps, BATCH), p=costs / costs.sum()):
        values = torch.nn.functional.dropout(inputs[batch], DROPOUT)
        for layer, (matrix, bias) in enumerate(zip(matrices, biases, strict=True)):
            values = (values.relu() if layer else values) @ matrix + bias
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            values[..., 0], targets[batch].expand(count, -1)
        )
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
        schedule.step()
    weights = {
        f"{name}{layer}": part.detach().mT.numpy().copy()
        for name, parts in (("matrix", matrices), ("bias", biases))
        for layer, part in enumerate(parts)
    }
    # The first layer takes over the scaling of the features.
    weights["matrix0"] *= scale
    weights["bias0"] -= weights["matrix0"] @ mean[:, None]
    return weights
