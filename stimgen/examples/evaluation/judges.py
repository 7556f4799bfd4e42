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
from stimgen.examples.training.networks import load_network
from stimgen.runner import in_batches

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
        self.verdict = torch.nn.Linear(3, 1)  # On `ClaimJudge.evidence`.
        self.post_init()


class Reading(NamedTuple):
    log_odds: torch.Tensor
    word_pos: torch.Tensor  # Log-probabilities.
    claim_pos: torch.Tensor
    features: torch.Tensor  # What the head weighs.


class _Encoded(NamedTuple):
    states: torch.Tensor  # A row for each token.
    spans: list[list[int]]  # Each token's first character, and the one after its last.


class ClaimJudge:
    """Whether a word in a sentence has the definition, or the part of speech, that is claimed for it."""

    def __init__(self, folder: Path, device: torch.device, **settings: Any) -> None:
        self.network, self.tokenizer = load_network(JudgeNetwork, folder, **settings)
        self.network.to(device)
        self._device = device

    def verdicts(self, cases: Sequence[Case], rivals: Rivals) -> np.ndarray:
        evidence = torch.tensor(self.evidence(cases, rivals), dtype=torch.float32, device=self._device)
        return np.asarray((self.network.verdict(evidence)[:, 0] > 0).cpu())

    def evidence(self, cases: Sequence[Case], rivals: Rivals) -> np.ndarray:
        """Each claim's log-odds, and its leads over the mean and the best of the word's other claims."""
        plain = [Case(case.word, case.claim, case.sentence) for case in cases]  # Whatever their kind.
        with_rivals = [
            [case, *(case._replace(claim=claim) for claim in sorted(rivals(case.word)))] for case in plain
        ]
        odds = self._log_odds([case for group in with_rivals for case in group])
        rows = []
        for case, *others in with_rivals:
            competing = [odds[other] for other in others if other != case] or [0]
            rows.append([odds[case], odds[case] - np.mean(competing), odds[case] - max(competing)])
        return np.array(rows)

    def _log_odds(self, cases: Sequence[Case]) -> dict[Case, float]:
        odds: dict[Case, float] = {}
        self.network.eval()
        with torch.no_grad():
            for batch in in_batches(list(dict.fromkeys(cases)), CASES_AT_ONCE):
                odds.update(zip(batch, self.read(batch).log_odds.tolist(), strict=True))
        return odds

    def read(self, cases: Sequence[Case]) -> Reading:
        encoded = self._encode([text for case in cases for text in (case.claim, case.sentence)])
        claims = torch.stack([encoded[case.claim].states.mean(dim=0) for case in cases])
        sentences = torch.stack([encoded[case.sentence].states.mean(dim=0) for case in cases])
        word_vectors = []
        is_absent = []
        for case in cases:
            states, spans = encoded[case.sentence]
            start, end = find_word(case.word, case.sentence) or (0, 0)
            tokens = [token for token, (first, last) in enumerate(spans) if first < end and last > start]
            word_vectors.append(states[tokens].sum(dim=0) / max(1, len(tokens)))
            is_absent.append(float(not tokens))
        words = torch.stack(word_vectors)
        word_pos = log_softmax(self.network.word_pos(words), dim=1)
        claim_pos = log_softmax(self.network.claim_pos(claims), dim=1)
        word_cosine = (normalize(claims) * normalize(words)).sum(dim=1)
        sentence_cosine = (normalize(claims) * normalize(sentences)).sum(dim=1)
        pos_agreement = (word_pos + claim_pos).logsumexp(dim=1)
        features = torch.stack(
            [word_cosine, sentence_cosine, pos_agreement, words.new_tensor(is_absent)], dim=1
        )
        return Reading(self.network.head(features)[:, 0], word_pos, claim_pos, features)

    def _encode(self, texts: list[str]) -> dict[str, _Encoded]:
        encoded = {}
        for batch in in_batches(sorted(dict.fromkeys(texts), key=len), TEXTS_AT_ONCE):
            inputs = self.tokenizer(
                batch,
                padding=True,
                truncation=True,
                max_length=MAX_TOKENS,
                return_offsets_mapping=True,
                split_special_tokens=True,
                return_tensors="pt",
            )
            offsets = inputs.pop("offset_mapping").tolist()
            lengths = inputs["attention_mask"].sum(dim=1).tolist()
            padded_states = self.network.bert(**inputs.to(self._device)).last_hidden_state
            for text, states, spans, length in zip(batch, padded_states, offsets, lengths, strict=True):
                encoded[text] = _Encoded(states[:length], spans[:length])
        return encoded
