"""Moves a random model away from near-ties in its top-k choices, which rounding would break either way."""

import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest import mock

import torch

Call = Callable[[], Any]


def gaps(scores: torch.Tensor, chosen: int) -> torch.Tensor:
    """From each row's last chosen score down to its first unchosen one."""
    ranked = scores.sort(descending=True).values
    return ranked[..., chosen - 1] - ranked[..., chosen]


def router_margins(_: Any, forward: Call) -> torch.Tensor:
    with mock.patch("torch.topk", wraps=torch.topk) as topk:
        forward()
    arguments, keywords = topk.call_args
    scores, chosen = arguments[0], keywords.get("k") or arguments[1]
    if torch.allclose(scores.sum(-1), torch.tensor(1.0)):
        scores = scores.log()
    return gaps(scores, chosen) / scores.std(-1).mean()


def indexer_margins(indexer: Any, forward: Call) -> torch.Tensor:
    """For sparse attention, which chooses among the whole blocks of keys up to each query."""
    with mock.patch.object(sys.modules[indexer.__module__], "select_compression_indices") as select:
        forward()
    scores = select.call_args.args[0][0]
    whole = torch.arange(1, len(scores) + 1) // indexer.compress_ratio
    visible = scores.masked_fill(torch.arange(scores.shape[1]) >= whole[:, None], -math.inf)
    chosen = indexer.token_budget // indexer.compress_ratio
    return gaps(visible[whole > chosen], chosen) / scores.std(-1).mean()


def climb(matrix: torch.Tensor, margins: Callable[[], torch.Tensor]) -> float:
    """Redraws single weights, keeping the changes that widen the narrowest margins. Returns the least."""
    weights, choices, best = matrix.view(-1), matrix.unique(), math.inf
    for _ in range(3000):
        index = torch.randint(len(weights), ())
        before = weights[index].item()
        weights[index] = choices[torch.randint(len(choices), ())]
        cost = torch.exp(-margins() / 0.03).sum().item()
        if cost < best:
            best = cost
        else:
            weights[index] = before
    return float(margins().min())


def break_ties(model: Any, tokens: list[int]) -> float:
    """Returns the least margin left, in spreads of the scores."""
    least = [math.inf]

    # One pass is enough: each module is settled before any later one sees its output.
    def settle(measure: Any, module: Any, arguments: Any, keywords: Any) -> None:
        matrix = next(weight for weight in module.parameters() if weight.ndim == 2)
        least.append(climb(matrix, partial(measure, module, partial(module.forward, *arguments, **keywords))))

    hooks = [
        module.register_forward_pre_hook(partial(settle, measure), with_kwargs=True)
        for module in model.modules()
        for kind, measure in (("Router", router_margins), ("Indexer", indexer_margins))
        if type(module).__name__.endswith(kind)
    ]
    model(torch.tensor([tokens]), use_cache=False)
    for hook in hooks:
        hook.remove()
    return min(least)
