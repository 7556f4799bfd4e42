"""The baseline for speed: the paper's recipe as one would write it on llama-cpp-python's `Llama` class.

Usage: python stock_loop.py MODEL.gguf SENSES.csv    (columns verb, gloss and past)
"""

import csv
import sys

from llama_cpp import Llama, LlamaGrammar

from stimgen.defaults import default_threads

DISTINCT, KEPT, SEEDS = 10, 4, range(42, 142)


def best_sentences(model: Llama, verb: str, gloss: str, past: str) -> list[str]:
    grammar = LlamaGrammar.from_string(f'root ::= "the " [a-z]+ " {past} the " [a-z]+ " ."', verbose=False)
    prompt = f'A sentence that uses the verb "{verb}" in the sense "{gloss}": '
    surprisal: dict[str, float] = {}
    for seed in SEEDS:
        [choice] = model(prompt, grammar=grammar, seed=seed, max_tokens=32, temperature=0.8, logprobs=1)[
            "choices"
        ]
        surprisal[choice["text"]] = -sum(value or 0 for value in choice["logprobs"]["token_logprobs"])
        if len(surprisal) == DISTINCT:
            break
    return sorted(surprisal, key=surprisal.__getitem__)[:KEPT]


def main(model_file: str, senses_file: str) -> None:
    threads = default_threads()
    model = Llama(model_file, logits_all=True, n_threads=threads, n_threads_batch=threads, verbose=False)
    with open(senses_file, encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            print(*best_sentences(model, row["verb"], row["gloss"], row["past"]), sep="\n", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
