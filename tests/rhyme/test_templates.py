def patterns(templates):
    return [(list(each.first.rhymes), list(each.second.rhymes), each.count) for each in templates]


def test_flow(rhyme):
    lines = rhyme.flow("[Verse]\nworking on the night shift\nmy boots are a tight fit (yeah)\npurple window")
    assert [(line.line, line.stress, line.scheme) for line in lines] == [
        (1, "10xx11", "A"),
        (2, "x1xx11", "A"),
        (3, "1010", "X"),
    ]
    runs = [[(run.start, run.syllables, run.group) for run in line.rhymes] for line in lines]
    assert runs == [[(4, 2, 1)], [(4, 2, 1)], []]


def test_flow_has_inner_rhymes(rhyme):
    first, second = rhyme.flow("the cat in the hat went to bed\nwith a book on top of his head")
    assert [(run.start, run.group) for run in first.rhymes] == [(1, 1), (4, 1), (7, 2)]
    assert [(run.start, run.group) for run in second.rhymes] == [(7, 2)]


def test_a_pattern_must_recur(rhyme):
    assert rhyme.templates(["purple night\nmassive light"]) == []
    verses = ["purple night\nmassive light", "red moon\nblack spoon", "a red moon\nblack spoon"]
    assert patterns(rhyme.templates(verses)) == [([0, 1], [0, 1], 2)]


def test_the_words_of_a_long_rhyme_are_separate_rhymes(rhyme):
    assert patterns(rhyme.templates(["green moon\nclean spoon"] * 2)) == [([1, 2], [1, 2], 2)]


def test_common_rhymes_share_a_number(rhyme):
    assert patterns(rhyme.templates(["cat or hat\npurple mat"] * 2)) == [([1, 0, 1], [0, 1], 2)]


def test_the_last_words_must_rhyme_word_for_word(rhyme):
    assert rhyme.templates(["cat moon\nhat toy"] * 2) == []
    assert rhyme.templates(["red moonlight\nsoon night"] * 2) == []


def test_pairs_do_not_cross_verses(rhyme):
    assert rhyme.templates(["red moon", "black spoon"] * 3) == []


def test_the_seed_picks_one_pairs_stress(rhyme):
    verses = ["purple night\nmassive light", "red moon\nblack spoon"]
    picks = [rhyme.templates(verses, seed=seed)[0] for seed in range(12)]
    assert {(*pick.first.stresses, *pick.second.stresses) for pick in picks} == {("10", "1", "10", "1"), ("1",) * 4}
    assert rhyme.templates(verses, seed=3) == [picks[3]]
