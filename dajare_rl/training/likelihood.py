"""How likely a policy of either kind finds given rewrites. Fine-tuning and DPO are both losses on that."""

import copy
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from torch import Tensor

from dajare_rl.data.edits import Edit
from dajare_rl.data.pairs import Pair
from dajare_rl.generation.config import DecodingConfig
from dajare_rl.generation.entries import Pun
from dajare_rl.generation.head import HEAD_EPSILON, load_head, save_head
from dajare_rl.generation.lexicon import Lexicon
from dajare_rl.generation.policy import Policy
from dajare_rl.generation.replay import edit_log_probabilities
from dajare_rl.io.folders import staged
from dajare_rl.models.folder import locate
from dajare_rl.models.language_model import LanguageModel, all_logits, autocast, hidden_states, positions_of
from dajare_rl.models.torch_network import TorchNetwork
from dajare_rl.reward.judge import Judge
from dajare_rl.training.config import SupervisedConfig

HEAD_LEARNING_RATE = 0.02


@dataclass(frozen=True)
class Rewrites:
    """Rewrites of one sentence."""

    source: str
    edits: Sequence[Edit]
    puns: Sequence[Pun] = ()
    """For a policy that writes edits, the same rewrites among its legal ones."""


class Learner:
    def __init__(self, model: LanguageModel, decoding: DecodingConfig, config: SupervisedConfig) -> None:
        self.model, self.decoding, self.config = model, decoding, config
        self.network = model.causal_lm
        self.head = torch.from_numpy(load_head(Path(locate(config.model))))
        if decoding.plan:
            impressions = Judge.load(config.judge).first_impressions
            network = TorchNetwork(self.network, model.format)
            self.policy = Policy(network, self.head.numpy(), decoding, Lexicon.load(config.pairs), impressions)

    def rewrites(self, pairs: Sequence[Pair]) -> Rewrites | None:
        """Those of one sentence's pairs that the policy could write, if there are any."""
        source = pairs[0].source
        if not self.decoding.plan:
            return self.free_rewrites([pair.edit for pair in pairs])
        lexicon = self.policy.lexicon
        legal = {pun.entry: pun for pun in reversed(lexicon.puns(source, "auto"))} if self.policy.fits(source) else {}
        puns = [pun for pair in pairs if (pun := legal.get(lexicon.pun_behind(pair).entry))]
        return Rewrites(source, [pun.edit for pun in puns], puns) if puns else None

    def free_rewrites(self, edits: Sequence[Edit]) -> Rewrites | None:
        format, source = self.model.format, edits[0].source
        room = positions_of(self.network) - len(format.prompt(source, plan=False))
        fitting = [edit for edit in edits if len(format.answer(edit.rewrite)) <= room]
        return Rewrites(source, fitting) if fitting else None

    def start(self, device: torch.device, rates: tuple[float, float]) -> list[dict[str, object]]:
        """Make the policy trainable, and return the optimiser's groups. `rates` are for an adapter and for all."""
        self.model.make_trainable(self.config.lora_rank, device)
        self.network, self.head = self.model.causal_lm, self.head.to(device).requires_grad_()
        rate = self.config.learning_rate or rates[self.config.lora_rank == 0]
        groups = [{"params": [own for own in self.network.parameters() if own.requires_grad], "lr": rate}]
        return groups + [{"params": [self.head], "lr": HEAD_LEARNING_RATE, "eps": HEAD_EPSILON}] * self.decoding.plan

    def frozen(self) -> "Learner":
        reference = copy.copy(self)
        reference.network, reference.head = self.model.frozen(self.network.device), self.head.detach().clone()
        return reference

    def log_probabilities(self, batch: Sequence[Rewrites]) -> list[Tensor]:
        """For each sentence, the log-probability of each of its rewrites."""
        with autocast(self.network.device):
            return self._of_edits(batch) if self.decoding.plan else self._of_tokens(batch)

    def _of_edits(self, batch: Sequence[Rewrites]) -> list[Tensor]:
        policy = self.policy
        choices = [policy.choices(policy.lexicon.puns(own.source, "auto"), keep=own.puns) for own in batch]
        distributions, _ = edit_log_probabilities(self.network, self.head, choices)
        return [
            distribution[[options.puns.index(pun) for pun in own.puns]]
            for own, options, distribution in zip(batch, choices, distributions, strict=True)
        ]

    def _of_tokens(self, batch: Sequence[Rewrites]) -> list[Tensor]:
        format = self.model.format
        rows = [(format.prompt(own.source, plan=False), format.answer(e.rewrite)) for own in batch for e in own.edits]
        hidden = hidden_states(self.network, [(prompt + answer)[:-1] for prompt, answer in rows])
        states = [row[len(prompt) - 1 :][: len(answer)] for row, (prompt, answer) in zip(hidden, rows, strict=True)]
        tokens = torch.tensor([token for _, answer in rows for token in answer], device=hidden.device)
        losses = torch.nn.functional.cross_entropy(
            all_logits(self.network, torch.cat(states)), tokens, reduction="none"
        )
        sums = torch.stack([-own.sum() for own in losses.split([len(answer) for _, answer in rows])])
        return list(sums.split([len(own.edits) for own in batch]))

    def save(self) -> Path:
        self.model.settings = {"decoding": asdict(self.decoding)}
        with staged(self.config.output) as stage:
            self.model.save(stage)
            if self.decoding.plan:
                save_head(stage, self.head.detach().cpu().numpy())
        return self.config.output
