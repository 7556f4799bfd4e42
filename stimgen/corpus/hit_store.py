"""A run's hits, kept on disk so that memory does not grow with the corpus and a killed run resumes."""

import json
import logging
import math
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from stimgen.corpus.editing import Hit
from stimgen.corpus.extraction import Findings
from stimgen.english.nouns import lexicon
from stimgen.errors import StimgenError

log = logging.getLogger(__name__)

STORE_FORMAT = 1
SUBJECTS_PER_OBJECT = 3  # Past these, a triple waits behind all other objects', which rare senses need.

_FIELDS = ", ".join(Hit._fields)
# Batches are named by their content, so only those of this run's input count, whatever else is stored.
_SCHEMA = f"""
    PRAGMA user_version = {STORE_FORMAT};
    CREATE TABLE IF NOT EXISTS makers (versions PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS batches (name PRIMARY KEY, tally);
    CREATE TABLE IF NOT EXISTS hits (batch, place, {_FIELDS});
    CREATE TEMP TABLE seen (name PRIMARY KEY, number);
"""
# A triple is shown by its cleanest, shortest occurrence.
_MERGE = f"""
    CREATE TEMP TABLE triples AS SELECT * FROM (
        SELECT {_FIELDS}, COUNT(*) OVER same AS occurrences,
            ROW_NUMBER() OVER (same ORDER BY length(flags), length(original), number, place) AS turn
        FROM hits JOIN seen ON batch = name
        WINDOW same AS (PARTITION BY verb, particle, lower(subject), lower(object), roleset)
    ) WHERE turn = 1;
    CREATE INDEX temp.by_verb ON triples (verb);
"""
_SHORTLIST = f"""
    WITH rated AS (
        SELECT *,
            promise(subject, object, occurrences, COUNT(*) OVER (PARTITION BY particle, object)) AS promise
        FROM triples WHERE verb = :verb AND (flags = '' OR :keep_flagged)
    ), by_object AS (
        SELECT *, ROW_NUMBER() OVER (
            PARTITION BY roleset, particle, object ORDER BY flags != '', promise DESC, subject
        ) > {SUBJECTS_PER_OBJECT} AS waits FROM rated
    ), by_roleset AS (
        SELECT *, ROW_NUMBER() OVER (
            PARTITION BY roleset
            ORDER BY NOT instr(:particles, '|' || particle || '|'), flags != '', waits, promise DESC,
                subject, object, particle
        ) AS standing FROM by_object
    )
    SELECT {_FIELDS}, occurrences FROM by_roleset WHERE standing <= :most ORDER BY standing, roleset
"""


class HitStore:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(_SCHEMA)
        database.create_function("promise", 4, _promise, deterministic=True)

    def see(self, name: str, number: int) -> Counter[str] | None:
        """Count a batch as part of this run's input. Gives its tally if it is done already."""
        self._database.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", (name, number))
        row = self._database.execute("SELECT tally FROM batches WHERE name = ?", (name,)).fetchone()
        return Counter(json.loads(row[0])) if row else None

    def add(self, name: str, findings: Findings) -> None:
        with self._database as database:
            database.execute("INSERT INTO batches VALUES (?, ?)", (name, json.dumps(findings.tally)))
            database.executemany(
                f"INSERT INTO hits VALUES (?, ?{', ?' * len(Hit._fields)})",
                [(name, place, *hit) for place, hit in enumerate(findings.hits)],
            )

    def merge(self) -> dict[str, tuple[int, int]]:
        """Merge duplicates. Gives the numbers of uses and of triples, for each set of flags."""
        self._database.executescript(_MERGE)
        rows = self._database.execute("SELECT flags, SUM(occurrences), COUNT(*) FROM triples GROUP BY flags")
        return {flags: (uses, triples) for flags, uses, triples in rows}

    def shortlist(
        self, verb: str, particles: set[str], most: int, keep_flagged: bool
    ) -> list[tuple[Hit, int]]:
        """The most promising triples and their counts: `most` untagged, and as many of each gold sense."""
        values = {
            "verb": verb,
            "particles": f"|{'|'.join(particles)}|",
            "most": most,
            "keep_flagged": keep_flagged,
        }
        return [(Hit(*row[:-1]), row[-1]) for row in self._database.execute(_SHORTLIST, values)]


@contextmanager
def open_store(path: Path | None, versions: str) -> Iterator[HitStore]:
    """With no path, SQLite uses a temporary file."""
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path or "")) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            if database.execute("PRAGMA user_version").fetchone()[0] > STORE_FORMAT:
                raise StimgenError(f"{path} was written by a later stimgen. Upgrade, or delete it.")
            store = HitStore(database)
            database.execute("INSERT OR IGNORE INTO makers VALUES (?)", [versions])
            for (other,) in database.execute("SELECT * FROM makers WHERE versions != ?", [versions]):
                log.warning("%s has hits from %s. They are used; delete it to parse anew.", path, other)
            yield store
    except sqlite3.Error as error:
        raise StimgenError(
            f"Can't keep the hits in {path or 'a temporary file'} ({error}). "
            "Check the free disk space, and that no other run has the same output. "
            "If the file is damaged, delete it."
        ) from None


def _promise(subject: str, object: str, occurrences: int, subjects_of_object: int) -> float:
    """A guess at typicality with no model: recurring triples of familiar nouns, with a living subject."""
    nouns = [lexicon().get(text.split()[-1]) for text in (subject, object)]
    familiar = sum(min(noun.zipf, 4) if noun else 0 for noun in nouns)
    lives = bool(nouns[0] and nouns[0].animate)
    return math.log(occurrences * subjects_of_object) + familiar + lives - 5 * (subject == object)
