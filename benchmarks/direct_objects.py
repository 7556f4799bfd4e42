"""How well the rule for direct objects agrees with the English Web Treebank.

Usage: python benchmarks/direct_objects.py VERB_SENSES.csv.gz [--show]    (needs PropBank)

The table has a row for each use of a verb, with its lemma, gold roleset and object. A roleset with eight
uses or more takes an object if a quarter of them have one, and takes none if none has.
"""

import sys

import pandas as pd

from stimgen.lexicon.frames import misfit
from stimgen.lexicon.propbank import load_propbank

table, propbank = pd.read_csv(sys.argv[1], keep_default_na=False), load_propbank()
cases = []
for roleset, uses in table.groupby("roleset"):
    share = (uses["obj"] != "").mean()
    known = [sense for sense in propbank.senses(uses["lemma"].mode()[0]) if sense.id == roleset]
    if known and len(uses) >= 8 and not 0 < share < 0.25:
        rule, roles = not misfit(known[0], "transitive", {}), {"ARG0", "ARG1"} <= known[0].roles.keys()
        cases.append((roleset, known[0].gloss, share > 0, rule, roles))
results = pd.DataFrame(cases, columns=["roleset", "gloss", "gold", "stimgen", "an ARG0 and an ARG1"])
print(f"{results['gold'].sum()} rolesets take an object, and {(~results['gold']).sum()} take none.")
for name in results.columns[3:]:
    recalls = (results[name] == results["gold"]).groupby(results["gold"]).mean()
    print(
        f"{name}: balanced accuracy {recalls.mean():.3f}",
        f"(yes {recalls[True]:.2f}, no {recalls[False]:.2f})",
    )
if "--show" in sys.argv:
    print(results.query("gold != stimgen").to_string())
