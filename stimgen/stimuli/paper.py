"""The method of Cao et al., section 3.4: sample distinct sentences, keep the least surprising."""

import math

from stimgen.grammar.earley import Parser
from stimgen.grammar.mask import Masker
from stimgen.grammar.slots import slot_values
from stimgen.judge.surprisal import prompt_surprisal, surprisal
from stimgen.models.prompt import sense_values
from stimgen.runner import Runner
from stimgen.stimuli.drafter import Draft, Job, Request
from stimgen.stimuli.sampler import Sampler


class PaperDrafter:
    def __init__(self, runner: Runner, request: Request) -> None:
        self._runner, self._request = runner, request
        runner.keep_stem(lambda model: model.prompt_tokens(request.prompt.stem))

    def drafts(self, job: Job) -> list[Draft]:
        model, request, sense = self._runner.model, self._request, job.sense
        parser = Parser(request.template.for_sense(sense))
        prompt = model.prompt_tokens(request.prompt.fill(sense_values(sense)))
        count = max(request.n, request.sampling.candidates or max(10, math.ceil(2.5 * request.n)))
        sampler = Sampler(model, Masker(parser, model.vocabulary), prompt, request.sampling)
        texts = sampler.distinct(count, f"{request.seed} {sense.verb} {sense.id}")
        best = sorted(zip(prompt_surprisal(model, prompt, texts), texts, strict=True))[: request.n]
        unprompted = surprisal(model, [text for _, text in best])
        return [
            Draft(
                job.sentence(text, slot_values(parser.form, request.template.slots, text), request.template),
                cells={"surprisal": round(bits, 3), "prompt_surprisal": round(prompt_bits, 3)},
            )
            for (prompt_bits, text), bits in zip(best, unprompted, strict=True)
        ]
