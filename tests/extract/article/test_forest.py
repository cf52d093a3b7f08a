import numpy as np

from aro.extract.article.forest import LEAVES, LEVELS, Forest
from aro.extract.article.tokens import Tokens


def test_a_tree_arrives_at_its_leaves():
    # Leaf 0 if the first feature is below a half; else leaf 1 or 2, by the second feature.
    masks = np.full((2, LEVELS, 1), 0xFFFF, np.uint16)
    masks[0, LEVELS // 2 :] = 0xFFFE
    masks[1, LEVELS // 2 :] = 0xFFFD
    forest = Forest(masks, np.arange(LEAVES)[None, :])
    features = np.tile([[0.1, -3, 0.9, 7], [0.1, 0.9, 0.1, 0.9]], 100)
    assert forest(features).tolist() == [0, 0, 1, 2] * 100
    assert forest(features[:, 3:4]).tolist() == [2]


def test_a_name_has_the_same_words_however_it_is_spelt():
    tokens = Tokens(["post-body", "", "postBody", "POST_BODY 12", "潮"])
    assert tokens.counts.tolist() == [2, 0, 2, 2, 0]
    assert tokens.buckets.tolist() == tokens.buckets[:2].tolist() * 3
