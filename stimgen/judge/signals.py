"""What the rating models know of a sentence: one pass after a list of labelled events, and its verb."""

import re
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean

import numpy as np

from stimgen.english.clause import guess_verb
from stimgen.english.nouns import lexicon
from stimgen.english.words import FUNCTION_WORDS, share_stem, words_of, zipf
from stimgen.grammar.sentence import Sentence
from stimgen.judge.surprisal import split_answers, sum_by_word, token_queries
from stimgen.models.encoder_graph import WIDTH
from stimgen.models.protocol import Embedder, LanguageModel, Query, Tokens, WordInText

# Fitted coefficients depend on this prompt, so it is not among those that users edit.
PROMPT_FILE = Path(__file__).with_name("signals_prompt.txt")
# These mean the same for any model, as does the verb's embedding, which follows them. Then come the probes.
GENERAL_SIGNALS = (
    *(f"{place}_{measure}" for measure in ("logprob", "zipf") for place in ("first", "middle", "last")),
    "function_logprob",
    "stop_logprob",
    "first_is_noun",
    "last_is_noun",
    "first_is_animate",
    "last_is_animate",
    "echo",
)
SHARED_SIGNAL_COUNT = len(GENERAL_SIGNALS) + WIDTH
LOGPROB_FLOOR, ZIPF_FLOOR = -18.0, 2.0

# Tokens whose log-probabilities are read after the last word, and after the stop, where the label comes.
# Together they are a linear view of the model's last hidden state, which says more than any one label.
Probes = tuple[list[int], list[int]]


def with_embeddings(signals: np.ndarray, sentences: Sequence[Sentence], embedder: Embedder) -> np.ndarray:
    """What a `SignalReader` read, with the middle layer's view of each verb between its arguments."""
    verbs = embedder.embed([_tidy_at_verb(sentence) for sentence in sentences])[:, 0]
    general, probes = np.hsplit(signals, [len(GENERAL_SIGNALS)])
    return np.hstack([general, verbs, probes])


def prompt_stem(model: LanguageModel) -> Tokens:
    return model.prompt_tokens(PROMPT_FILE.read_text(encoding="utf-8"))[:-1]


def _tidy_at_verb(sentence: Sentence) -> WordInText:
    verb = sentence.verb or guess_verb(sentence.text)
    before_verb = sentence.text[: verb.start] if verb else ""
    return WordInText(_tidy(sentence.text), len(re.sub(r"\s+", " ", before_verb).lstrip()))


def _tidy(sentence: str) -> str:
    """In the form of the prompt's examples: one line, with a capital and a full stop."""
    text = " ".join(sentence.split()).rstrip(" .!?")
    return f"{text[:1].upper()}{text[1:]}."


class SignalReader:
    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self._prompt = model.prompt_tokens(PROMPT_FILE.read_text(encoding="utf-8"))

    def read(self, sentences: Sequence[str], probes: Probes) -> np.ndarray:
        """A row for each sentence: the `GENERAL_SIGNALS`, then each probe less the mean of its group."""
        pairs = [(self._prompt, self._tokens(sentence)) for sentence in sentences]
        queries = token_queries(pairs)
        groups = [(cut, tokens) for cut, tokens in zip((-1, None), probes, strict=True) if tokens]
        probe_queries = [
            Query(prompt, path[:cut], tokens) for prompt, path in pairs for cut, tokens in groups
        ]
        answers = self._model.next_logprobs(queries + probe_queries)
        probed = iter(answers[len(queries) :])
        rows = []
        for (_, tokens), logprobs in zip(pairs, split_answers(pairs, answers), strict=True):
            views = [next(probed).logprobs for _ in groups]
            rows.append(
                np.concatenate([self._general(tokens, logprobs), *(view - view.mean() for view in views)])
            )
        return np.array(rows).reshape(len(pairs), len(GENERAL_SIGNALS) + sum(map(len, probes)))

    def likeliest_probes(self, sentences: Sequence[str], counts: tuple[int, int]) -> Probes:
        size = len(self._model.vocabulary)
        everything = list(range(size))
        means = self.read(sentences, (everything, everything))[:, len(GENERAL_SIGNALS) :].mean(axis=0)
        after_word, after_stop = np.argsort(-means[:size]), np.argsort(-means[size:])
        return after_word[: counts[0]].tolist(), after_stop[: counts[1]].tolist()

    def _tokens(self, sentence: str) -> Tokens:
        return self._model.tokenize(_tidy(sentence)[:-1]) + self._model.tokenize(".")[-1:]

    def _general(self, tokens: Tokens, logprobs: np.ndarray) -> list[float]:
        spaced = self._model.vocabulary.text(tokens[:-1]).split()
        words = [" ".join(words_of(word.decode(errors="replace"))) for word in spaced] or [""]
        values = np.maximum(sum_by_word(self._model, tokens[:-1], logprobs[:-1]) or [0], LOGPROB_FLOOR)
        content = [at for at, word in enumerate(words) if word not in FUNCTION_WORDS] or [len(words) - 1]
        places = [content[:1], content[1:-1] or content[-1:], content[-1:]]
        ends = [lexicon().get(words[at]) for at in (content[0], content[-1])]
        return [
            *(fmean(values[at] for at in place) for place in places),
            *(fmean(max(zipf(words[at]), ZIPF_FLOOR) for at in place) for place in places),
            fmean([values[at] for at in range(1, len(words)) if at not in content] or [-1.0]),
            max(float(logprobs[-1]), LOGPROB_FLOOR),
            *(noun is not None for noun in ends),
            *(noun is not None and noun.animate for noun in ends),
            any(share_stem(words[first], words[second]) for first, second in combinations(content, 2)),
        ]
