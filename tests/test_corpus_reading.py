import bz2
import gzip
import json
import lzma
from collections import Counter

import pytest

from stimgen import StimgenError
from stimgen.corpus import streams
from stimgen.corpus.extraction import Extractor, target_forms
from stimgen.corpus.records import batches
from stimgen.corpus.streams import corpus_files
from stimgen.corpus.text import sentences
from stimgen.lexicon.sense import Sense
from stimgen.tables.compression import zstd

SENTENCE = "The tall girl, who was bored, kicks a ball."
CONLLU = """# text = Girls've kicked balls
1-2\tGirls've\t_\t_\t_\t_\t_\t_\t_\t_\t_
1\tGirls\tgirl\tNOUN\tNNS\t_\t3\tnsubj\t_\t_\t_
2\t've\thave\tAUX\tVBP\t_\t3\taux\t_\t_\t_
3\tkicked\tkick\tVERB\tVBN\t_\t0\troot\t_\t_\tkick.09
3.1\tkicked\tkick\tVERB\tVBN\t_\t_\t_\t_\t_\t_
4\tballs\tball\tNOUN\tNNS\t_\t3\tobj\t_\t_\t_

"""


def read(path, column=None, spacy_model="en_core_web_sm"):
    extractor, tally, hits = (
        Extractor(target_forms([Sense("kick", "", "")]), spacy_model, column),
        Counter(),
        [],
    )
    for batch in batches([path], None, column, tally):
        findings = extractor(batch)
        hits += findings.hits
        tally += findings.tally
    return hits, tally


def pushshift(data):
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    return compressor.compress(data) + compressor.flush()


@pytest.mark.parametrize(
    ("suffix", "compress"),
    [
        ("", bytes),
        (".gz", gzip.compress),
        (".bz2", bz2.compress),
        (".xz", lzma.compress),
        (".zst", pushshift),
    ],
)
@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.txt", f"\ufeffA title\r\n\r\nIt rained. {SENTENCE}\r\n", 3),
        ("a.csv", f'id,text\n1,"{SENTENCE}"\n', 2),
        ("a.csv", f"My corpus\n\nId;Text\n;\n1;{SENTENCE}\n", 5),
        ("a.jsonl", "\n" + json.dumps({"Text": SENTENCE}), 2),
        ("RC_2020-01", json.dumps({"body": f"&gt; The horse kicked a man.\n\n**{SENTENCE}**"}), 1),
        ("RS_2020-01", json.dumps({"title": SENTENCE, "selftext": "[removed]"}), 1),
    ],
    ids=range(6),
)
def test_each_format_gives_the_same_hit(write, suffix, compress, name, content, line):
    path = write(name + suffix, compress(content.encode()))
    [hit], _ = read(path)
    assert (hit.subject, hit.object, hit.original) == ("girl", "ball", SENTENCE)
    assert hit.location == f"{path.as_posix()}:{line}"


def test_conllu_is_used_as_it_stands_with_no_parser(write):
    [hit], tally = read(write("a.conllu", "1\tbroken\n\n" + CONLLU), spacy_model="not_installed")
    assert (hit.subject, hit.object, hit.roleset) == ("girls", "balls", "kick.09")
    assert tally["skipped: malformed records"] == 1


def test_bad_records_are_skipped_and_counted(write, monkeypatch):
    monkeypatch.setattr(streams, "MAX_LINE_LENGTH", 200_000)
    good = json.dumps({"body": SENTENCE}).encode()
    lines = [
        good,
        b"{broken",
        b"[1]",
        b"[" * 100_000,
        b'{"body": null}',
        b'{"body": "\xff"}',
        b"x" * 500_000,
        good,
    ]
    hits, tally = read(write("a.jsonl", b"\n".join(lines)))
    assert [hit.location[-2:] for hit in hits] == [":1", ":8"]
    assert sorted(count for key, count in tally.items() if key.startswith("skipped")) == [1, 1, 1, 3]


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress, pushshift])
def test_a_cut_off_archive_gives_what_it_held(write, caplog, compress):
    text = "\n".join([SENTENCE, *(f"Line {number**3}." for number in range(60_000))])
    hits, _ = read(write("cut", compress(text.encode())[:-5_000]))
    assert len(hits) == 1 and "cut off" in caplog.text


def test_an_endless_line_is_refused(write):
    with pytest.raises(StimgenError, match="line 1 is too long"):
        read(write("bomb.gz", gzip.compress(b"a" * 1_000_000) * 200))


def test_missing_things_are_named(write):
    with pytest.raises(StimgenError, match="--text-column"):
        read(write("a.csv", f"id\tpost\n1\t{SENTENCE}"))
    assert len(read(write("a.csv", f"id\tpost\n1\t{SENTENCE}"), "Post")[0]) == 1
    with pytest.raises(StimgenError, match="spacy download en_core_web_xx"):
        read(write("a.txt", SENTENCE), spacy_model="en_core_web_xx")


def test_a_folder_gives_each_file_once(write, tmp_path):
    files = [write(name, "") for name in ("a.txt", "b.txt", ".hidden", "~$a.txt", "out.csv.manifest.json")]
    assert corpus_files([files[1], tmp_path]) == [files[1], files[0]]


def test_sentences_survive_abbreviations_and_wrapping():
    text = "A HEADING\nDr. Li of the U.S. Army kicked the\nBall Club out. Why? Nobody knows"
    assert list(sentences(text)) == [
        (0, "A HEADING"),
        (1, "Dr. Li of the U.S. Army kicked the Ball Club out."),
        (2, "Why?"),
        (2, "Nobody knows"),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("one-column.tsv", f"text\n{SENTENCE}\n"),
        ("open-quote.tsv", f'id\ttext\n1\t"So it begins.\n2\t{SENTENCE}\n'),
        ("title.txt", f"Mind, body, and spirit\n\n{SENTENCE}\n"),
        ("indented.jsonl", json.dumps({"body": f"    {SENTENCE}"})),
    ],
)
def test_text_that_looks_like_structure_stays_text(write, name, content):
    [hit], _ = read(write(name, content))
    assert hit.original == SENTENCE
