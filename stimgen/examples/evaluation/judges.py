"""The BERT judges of definition and part of speech (He and Yiu, section 3.5).

The paper's judge reads the word, the claim and the sentence as one text. Ours reads claim and sentence
apart and compares them at the word, so one reading serves all of an example's negatives. Its verdict also
weighs how well the word's other claims in the dictionary fit.
"""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn.functional import log_softmax, normalize
from transformers import BertModel, BertPreTrainedModel

from stimgen.defaults import PARTS_OF_SPEECH
from stimgen.examples.entries import find_word
from stimgen.examples.evaluation.negatives import Case
from stimgen.examples.training.loop import load_network

MAX_TOKENS = 96
TEXTS_AT_ONCE = 8
CASES_AT_ONCE = 512

Rivals = Callable[[str], Collection[str]]  # From a word to its claims.


class JudgeNetwork(BertPreTrainedModel):
    def __init__(self, config: Any) -> None:
        super().__init__(config)
        self.bert = BertModel(config, add_pooling_layer=False)
        self.word_pos = torch.nn.Linear(config.hidden_size, len(PARTS_OF_SPEECH))
        self.claim_pos = torch.nn.Linear(config.hidden_size, len(PARTS_OF_SPEECH))
        # On the claim's cosines with word and sentence, their agreement in POS, and the word's absence.
        self.head = torch.nn.Linear(4, 1)
        self.verdict = torch.nn.Linear(3, 1)  # On `Judge.evidence`.
        self.post_init()


class Reading(NamedTuple):
    log_odds: torch.Tensor
    word_pos: torch.Tensor  # Log-probabilities.
    claim_pos: torch.Tensor
    features: torch.Tensor  # What the head weighs.


class Judge:
    def __init__(self, folder: Path, device: torch.device, **settings: Any) -> None:
        self.network, self.tokenizer = load_network(JudgeNetwork, folder, **settings)
        self.network.to(device)
        self._device = device

    def verdicts(self, cases: Sequence[Case], rivals: Rivals) -> np.ndarray:
        evidence = torch.tensor(self.evidence(cases, rivals), dtype=torch.float32, device=self._device)
        return np.asarray((self.network.verdict(evidence)[:, 0] > 0).cpu())

    def evidence(self, cases: Sequence[Case], rivals: Rivals) -> np.ndarray:
        """Each claim's log-odds, and its leads over the mean and the best of the word's other claims."""
        asked = [
            [case[:3], *((case.word, claim, case.sentence) for claim in sorted(rivals(case.word)))]
            for case in cases
        ]
        distinct = [Case(*each) for each in dict.fromkeys(each for own in asked for each in own)]
        odds: dict[tuple[str, ...], float] = {}
        self.network.eval()
        with torch.no_grad():
            for at in range(0, len(distinct), CASES_AT_ONCE):
                batch = distinct[at : at + CASES_AT_ONCE]
                odds.update(
                    zip((case[:3] for case in batch), self.read(batch).log_odds.tolist(), strict=True)
                )
        rows = []
        for own, *others in asked:
            competing = [odds[each] for each in others if each != own] or [0]
            rows.append([odds[own], odds[own] - np.mean(competing), odds[own] - max(competing)])
        return np.array(rows)

    def read(self, cases: Sequence[Case]) -> Reading:
        states = self._states([text for case in cases for text in (case.claim, case.sentence)])
        claims = torch.stack([states[case.claim][0].mean(dim=0) for case in cases])
        sentences = torch.stack([states[case.sentence][0].mean(dim=0) for case in cases])
        found, absent = [], []
        for case in cases:
            vectors, offsets = states[case.sentence]
            start, end = find_word(case.word, case.sentence) or (0, 0)
            own = [at for at, (first, last) in enumerate(offsets) if first < end and last > start]
            found.append(vectors[own].sum(dim=0) / max(1, len(own)))
            absent.append(float(not own))
        words = torch.stack(found)
        word_pos = log_softmax(self.network.word_pos(words), dim=1)
        claim_pos = log_softmax(self.network.claim_pos(claims), dim=1)
        columns = [
            *((normalize(claims) * normalize(each)).sum(dim=1) for each in (words, sentences)),
            (word_pos + claim_pos).logsumexp(dim=1),
            words.new_tensor(absent),
        ]
        features = torch.stack(columns, dim=1)
        return Reading(self.network.head(features)[:, 0], word_pos, claim_pos, features)

    def _states(self, texts: list[str]) -> dict[str, tuple[torch.Tensor, list[list[int]]]]:
        """Each text's token states, and the characters that each token spans."""
        ordered, read = sorted(dict.fromkeys(texts), key=len), {}
        for at in range(0, len(ordered), TEXTS_AT_ONCE):
            batch = ordered[at : at + TEXTS_AT_ONCE]
            inputs = self.tokenizer(
                batch,
                padding=True,
                truncation=True,
                max_length=MAX_TOKENS,
                return_offsets_mapping=True,
                split_special_tokens=True,
                return_tensors="pt",
            )
            offsets, lengths = (
                inputs.pop("offset_mapping").tolist(),
                inputs["attention_mask"].sum(dim=1).tolist(),
            )
            states = self.network.bert(**inputs.to(self._device)).last_hidden_state
            for text, own, spans, length in zip(batch, states, offsets, lengths, strict=True):
                read[text] = own[:length], spans[:length]
        return read
