from aro.extract.article.tokens import Tokens


def test_a_name_has_the_same_words_however_it_is_spelt():
    tokens = Tokens(["post-body", "", "postBody", "POST_BODY 12", "潮"])
    assert tokens.counts.tolist() == [2, 0, 2, 2, 0]
    assert tokens.buckets.tolist() == tokens.buckets[:2].tolist() * 3
