"""The metrics of real rap, as docs/metrics.md gives them. benchmarks/rhyme_data.py describes SONGS.

python -m benchmarks.rhyme_metrics SONGS
"""

import random
import sys
import tempfile
from collections import defaultdict
from statistics import fmean

from barsmith.client import Client
from benchmarks.rhyme_data import real_verses

NAMES = ("couplet_rhyme", "internal_density", "flow_irregularity", "rhyming_words", "malmi_density", "hirjee_density")


def main(songs: str) -> None:
    artists, verses = zip(*real_verses(songs), strict=True)
    lines, chance = "\n".join(verses).split("\n"), random.Random(0)
    with tempfile.TemporaryDirectory() as home, Client(home=home) as client:
        real = list(client.rhyme.measure(verses))
        unrelated = list(client.rhyme.measure("\n".join(chance.sample(lines, 16)) for _ in range(1000)))
    print(f"{len(real):,} real verses, and 1,000 of unrelated lines")
    for name in NAMES:
        print(name, *(f"{fmean(getattr(verse, name) for verse in group):.2f}" for group in (real, unrelated)))
    densities = defaultdict(list)
    for artist, verse in zip(artists, real, strict=True):
        densities[artist].append(verse.hirjee_density)
    means = [fmean(own) for own in densities.values() if len(own) >= 150]
    print(f"hirjee_density of {len(means)} artists: {min(means):.2f} to {max(means):.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 2 else sys.exit(__doc__)
