from models.evidence import Passage
from retrieval.ranking import rank_passages


def passages(*texts, source=None):
    return [
        Passage(id=f"{source}{n}", source_id=source or f"s{n}", text=text)
        for n, text in enumerate(texts)
    ]


def ranked(query, given, **options):
    return [passage.text for passage in rank_passages(query, given, **options)]


def test_a_rare_word_outweighs_a_common_one_and_no_match_is_dropped():
    given = passages("The river is wide.", "A river runs.", "Otters live here.", "Nothing else.")
    best, *rest = ranked("river otter", given)
    assert best == "Otters live here."
    assert sorted(rest) == ["A river runs.", "The river is wide."]


def test_chinese_and_japanese_are_ranked():
    given = passages(
        "上海是一个港口城市。", "北京的人口超过两千万。", "東京タワーの高さは333メートルです。"
    )
    assert ranked("北京有多少人口？", given) == ["北京的人口超过两千万。"]
    assert ranked("東京タワーの高さは？", given) == ["東京タワーの高さは333メートルです。"]


def test_a_title_or_heading_lifts_the_passage_under_it():
    given = passages("It opened in 1930.", "It opened in 1955.", "It opened in 1971.")
    given[2].heading = "Tunnel"
    assert ranked("bridge opened", given, titles={"s1": "The bridge"})[0] == "It opened in 1955."
    assert ranked("tunnel opened", given)[0] == "It opened in 1971."


def test_repeated_text_appears_once():
    assert ranked("otter", passages("Otters swim.", "otters  swim.")) == ["Otters swim."]


def test_one_source_cannot_drown_the_rest():
    index = passages(*(f"otter otter {n}" for n in range(20)), source="index")
    page = passages("The otter eats fish and crabs.", source="page")
    best = rank_passages("otter", index + page, limit=3, per_source=2)
    assert [each.source_id for each in best] == ["index", "index", "page"]


def test_nothing_to_rank():
    assert rank_passages("otter", []) == rank_passages("the", passages("The otter.")) == []
    assert rank_passages("otter", passages("Otter."), limit=0) == []


def test_a_word_in_every_title_still_tells_passages_apart():
    given = passages("Ferry traffic rose.", "Fuel costs fell.", "Wage costs grew.", "Rain came.")
    titles = {passage.source_id: "Ferry traffic" for passage in given}
    assert ranked("ferry traffic costs", given, titles=titles)[0] == "Ferry traffic rose."
