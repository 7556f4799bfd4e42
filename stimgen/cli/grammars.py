import click

import stimgen
from stimgen.errors import point_at


@click.command("check-grammar")
@click.argument("grammar", metavar="NAME|FILE")
@click.argument("texts", metavar="[TEXT]...", nargs=-1)
@click.option("--verb", help="The verb that fills a template.")
@click.option("--sense", metavar="ID", help="Its sense, where the forms depend on that.")
@click.option("--past", help="Its past tense, if you want another than the usual one.")
def check_grammar(grammar: str, texts: tuple[str, ...], **verb: str | None) -> None:
    """Validate a grammar, and try texts against it.

    The exit status is 0 only if the grammar accepts every TEXT exactly as given.
    """
    results = stimgen.check_grammar(grammar, texts, **verb)
    if not texts:
        click.echo(f"{grammar} is valid.")
    for text, accepted, read, weight, slots in results.itertuples(index=False):
        shown = "".join(character if character.isprintable() else "?" for character in text)
        if accepted:
            notes = [f"{slot}: {value}" for slot, value in slots.items()]
            notes += [] if abs(weight - 1) < 1e-9 else [f"probability: {weight:.4g}"]
            click.echo(f"accepted: {shown}" + (f"  ({', '.join(notes)})" if notes else ""))
        else:
            reason = (
                "it ends too early"
                if read == len(text)
                else f"no sentence goes on so at character {read + 1}"
            )
            click.echo(f"rejected: {reason}\n{point_at(shown, read + 1)}")
    if not results["accepted"].all():
        raise SystemExit(1)
