import click

import stimgen
from stimgen.cli.options import output_option
from stimgen.cli.printing import report


@click.command()
@click.argument("verb", metavar="VERB [PARTICLE]", nargs=-1, required=True)
@output_option
def senses(verb: tuple[str, ...], output: str | None) -> None:
    """List a verb's senses, roles and past tense."""
    table = stimgen.senses(" ".join(verb), output=output)
    report(table, output, "senses", ["sense", "gloss", "propbank_gloss", "past", "frames", "roles", "note"])
