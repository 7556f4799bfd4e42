"""The method of Cao et al., section 3.4: sample distinct sentences, keep the least surprising."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from stimgen.defaults import Sampling
from stimgen.grammar.earley import Parser
from stimgen.grammar.mask import Masker
from stimgen.grammar.slots import slot_values
from stimgen.grammar.template import Template
from stimgen.judge.surprisal import prompt_surprisal, surprisal
from stimgen.lexicon.sense import Sense
from stimgen.models.prompt import Prompt, sense_values
from stimgen.models.protocol import LanguageModel
from stimgen.stimuli.job import Job
from stimgen.stimuli.sampler import Sampler
from stimgen.tables.stimuli import Row


@dataclass(frozen=True)
class PaperMethod:
    model: LanguageModel
    template: Template
    prompt: Prompt
    settings: Sampling
    n: int
    seed: int

    def rows(self, jobs: Sequence[Job]) -> list[list[Row]]:
        return [self._rows(job.sense) for job in jobs]

    def _rows(self, sense: Sense) -> list[Row]:
        model = self.model
        parser = Parser(self.template.for_sense(sense))
        prompt = model.prompt_tokens(self.prompt.fill(sense_values(sense)))
        count = max(self.n, self.settings.candidates or max(10, math.ceil(2.5 * self.n)))
        with model.request([model.prompt_tokens(self.prompt.stem)]):
            sampler = Sampler(model, Masker(parser, model.vocabulary), prompt, self.settings)
            sentences = sampler.distinct(count, f"{self.seed} {sense.verb} {sense.id}")
            best = sorted(zip(prompt_surprisal(model, prompt, sentences), sentences, strict=True))[: self.n]
            plain = surprisal(model, [sentence for _, sentence in best])
        return [
            {
                "sentence": sentence,
                **slot_values(parser.form, self.template.slots, sentence),
                "surprisal": round(bits, 3),
                "prompt_surprisal": round(prompt_bits, 3),
            }
            for (prompt_bits, sentence), bits in zip(best, plain, strict=True)
        ]
