"""Runs the detector and the metrics over batches, and puts the results in messages."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from barsmith.rhyme import templates
from barsmith.rhyme.families import Rhymes, detect, scheme_letter
from barsmith.rhyme.metrics import measure
from barsmith.rhyme.shipped import Array, read_arrays
from barsmith.rhyme.verses import Batch, bounds
from barsmith.v1 import rhyme_pb2 as pb

_WEIGHTS = read_arrays("detector.npz")
_MESSAGE_BYTES = 1_000_000
_STYLE_FIELDS = list(pb.HirjeeStyle.DESCRIPTOR.fields_by_name)
_COUNTS = ("lines", "words", "syllables")


def analyse(batch: Batch, *, with_metrics: bool) -> Iterator[pb.AnalyzeResponse]:
    rhymes = detect(batch, _WEIGHTS)
    metrics = _metrics_messages(measure(batch, rhymes)) if with_metrics else [None] * batch.size
    response, size = pb.AnalyzeResponse(), 0
    for columns, verse_metrics in zip(_columns(batch, rhymes), metrics, strict=True):
        whole = pb.VerseAnalysis(**columns, metrics=verse_metrics)
        for part in [whole] if whole.ByteSize() <= _MESSAGE_BYTES else _in_parts(columns, verse_metrics):
            if size > _MESSAGE_BYTES:
                yield response
                response, size = pb.AnalyzeResponse(), 0
            response.verses.append(part)
            size += part.ByteSize()
    yield response


def measure_verses(batch: Batch) -> list[pb.VerseMetrics]:
    return _metrics_messages(measure(batch, detect(batch, _WEIGHTS)))


def describe_flow(batch: Batch) -> pb.DescribeFlowResponse:
    family, scheme = detect(batch, _WEIGHTS)
    marks = templates.stress_marks(batch)
    lines = [
        pb.FlowLine(stress=marks[start:end], scheme=scheme_letter(number), line=line)
        for (start, end), number, line in zip(
            pairwise(batch.line_bounds), scheme.tolist(), batch.line_number.tolist(), strict=True
        )
    ]
    for start, syllables, group in templates.rhyme_runs(batch, family):
        line = batch.syllable_line[start]
        lines[line].rhymes.add(start=start - batch.line_bounds[line], syllables=syllables, group=group)
    return pb.DescribeFlowResponse(lines=lines)


def template_message(template: templates.Template) -> pb.Template:
    (first, second), stresses, pairs = template
    return pb.Template(
        first=pb.TemplateLine(rhymes=first, stresses=stresses[: len(first)]),
        second=pb.TemplateLine(rhymes=second, stresses=stresses[len(first) :]),
        count=pairs,
    )


def _metrics_messages(columns: Mapping[str, Array]) -> list[pb.VerseMetrics]:
    names = [name for name in columns if name not in _STYLE_FIELDS]
    own, style = (
        zip(*(columns[name].astype(int if name in _COUNTS else float).tolist() for name in group), strict=True)
        for group in (names, _STYLE_FIELDS)
    )
    return [
        pb.VerseMetrics(
            **dict(zip(names, values, strict=True)),
            hirjee_style=pb.HirjeeStyle(**dict(zip(_STYLE_FIELDS, features, strict=True))),
        )
        for values, features in zip(own, style, strict=True)
    ]


def _columns(batch: Batch, rhymes: Rhymes) -> Iterator[dict[str, Any]]:
    """The repeated fields of each verse's VerseAnalysis."""
    tokens = batch.tokens
    word_bounds = np.searchsorted(tokens.line, tokens.verse_lines)
    syllable_bounds = bounds(tokens.syllables)[word_bounds]
    offset = tokens.offset[batch.word_token][batch.syllable_word]
    line_syllables = np.zeros(tokens.verse_lines[-1], int)
    line_syllables[batch.line_number] = np.diff(batch.line_bounds)
    letters = np.array([scheme_letter(number) for number in range(rhymes.scheme.max(initial=0) + 1)], object)
    line_schemes = np.full(len(line_syllables), "", object)
    line_schemes[batch.line_number] = letters[rhymes.scheme]
    of_words = {
        "word_lines": tokens.line - np.repeat(tokens.verse_lines[:-1], np.diff(word_bounds)),
        "word_syllables": tokens.syllables,
        "word_sources": tokens.source,
        "word_phones": np.array([reading.arpabet for reading in tokens.readings], object)[tokens.reading],
    }
    of_syllables = {
        "syllable_families": rhymes.family,
        "syllable_stresses": batch.stress,
        "syllable_starts": batch.syllable["start"] + offset,
        "syllable_ends": batch.syllable["end"] + offset,
    }
    groups = [
        (of_words, word_bounds.tolist()),
        (of_syllables, syllable_bounds.tolist()),
        ({"line_syllables": line_syllables, "line_schemes": line_schemes}, tokens.verse_lines.tolist()),
    ]
    for verse in range(batch.size):
        yield {"words": tokens.texts[word_bounds[verse] : word_bounds[verse + 1]]} | {
            name: column[edges[verse] : edges[verse + 1]].tolist()
            for columns, edges in groups
            for name, column in columns.items()
        }


def _in_parts(columns: dict[str, Any], metrics: pb.VerseMetrics | None) -> Iterator[pb.VerseAnalysis]:
    """A long verse, a piece of one column at a time."""
    yield pb.VerseAnalysis(metrics=metrics)
    for name, column in columns.items():
        is_text = bool(column) and isinstance(column[0], str)
        sizes = [4 * len(text) + 4 for text in column] if is_text else np.full(len(column), 5)
        cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // _MESSAGE_BYTES)) + 1
        for start, end in pairwise([0, *cuts, len(column)]):
            yield pb.VerseAnalysis(**{name: column[start:end]}, continued=True)
