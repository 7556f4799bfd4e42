"""List the numbers of VerbNet's transitive classes, so that `sample` needs no copy of VerbNet.

Usage: python scripts/list_transitive_classes.py    (needs VerbNet)
"""

import textwrap

from stimgen.lexicon.frame_evidence import TRANSITIVE_CLASSES_FILE
from stimgen.lexicon.verbnet import load_verbnet

numbers = sorted({name.partition("-")[2] for name in load_verbnet().transitive_classes})
lines = textwrap.wrap(" ".join(numbers), 110, break_on_hyphens=False)
TRANSITIVE_CLASSES_FILE.write_text("\n".join(lines) + "\n", encoding="utf-8")
