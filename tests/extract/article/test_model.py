"""What is made of the networks' answers."""

import numpy as np
import pytest

from aro.extract.article.model import Prediction, shipped
from aro.extract.article.selection import Selection
from aro.html.document import Document
from tests.extract.article.pages import ENGLISH, news_page

PARAGRAPH = f"<p>{ENGLISH[0]}</p>"
OTHER = f"<p class=note>{ENGLISH[0]}</p>"


@pytest.mark.parametrize(
    ("after", "chances", "dropped"),
    [
        (OTHER + OTHER, [0.6, 0.6], {20, 21}),
        (OTHER + OTHER, [0.6, 0.9], set()),
        (PARAGRAPH + OTHER, [0.6, 0.6], {21}),
    ],
    ids=["doubtful to the end", "a sure paragraph follows", "marked up like the text"],
)
def test_doubtful_blocks_go_only_after_the_text_has_ended(after, chances, dropped):
    document = Document(f"<div>{PARAGRAPH * 20}</div><div>{after}</div>")
    prediction = Prediction(shipped(), Selection(document, {}).outline, document)
    prediction.chance = np.array([1.0] * 20 + chances)
    assert prediction.trailing_doubts(list(range(22))) == dropped


def test_a_doubtful_post_stays_if_it_is_marked_up_like_the_others():
    post = "<div><p>{}</p><div class=signature>Fair winds</div></div>".format
    thread = "".join(map(post, [*ENGLISH, "Thanks!"])) + "<div class=notice><p>Log in to reply.</p></div>"
    selection = Selection(Document(news_page([], thread)), {})
    prediction, blocks = selection._prediction, selection.outline.blocks
    prediction.page_type = "forum"
    prediction.chance = np.array([0.9 if block.text in ENGLISH else 0.01 for block in blocks])
    kept = [blocks[index].text for index in selection.passages[0].blocks]
    assert kept[-6:] == [*ENGLISH, "Thanks!"] and "Fair winds" not in kept
