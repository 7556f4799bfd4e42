from typing import Any

import click

import stimgen
from stimgen.cli.options import judge_options, model_options, output_option
from stimgen.cli.printing import print_table, report


@click.command()
@click.argument("sentences", metavar="FILE")
@click.option("--by-word", is_flag=True, help="Write one row for each word, with its own surprisal.")
@judge_options
@model_options
@output_option
def score(**options: Any) -> None:
    """Add surprisal, naturalness, typicality and sense fit to a table.

    FILE needs a `sentence` column. Sense fit also needs `verb`, and `sense` or `gloss`.
    """
    table = stimgen.score(**options)
    scores = ["surprisal", "naturalness", "typicality", "sense_fit", "flags"]
    shown = ["word", "word_surprisal"] if options["by_word"] else scores
    report(table, options["output"], "rows", ["sentence", *shown])


@click.command()
@click.argument("ratings", metavar="FILE")
@click.option(
    "--scale", nargs=2, type=float, default=(0, 100), metavar="LOW HIGH", help="The rating scale's ends."
)
@model_options
@click.option("-o", "--output", metavar="FILE.json", required=True, help="For --calibration.")
def calibrate(**options: Any) -> None:
    """Fit naturalness and typicality for a model, on your own ratings.

    FILE comes from `stimgen results`, or has `sentence`, and `typicality`, `naturalness` or both.
    """
    print_table(stimgen.calibrate(**options))
