from aro.registry import Registry
from aro.shapes import SWITCH, TEXT, Option

registry = Registry()

ARTICLE_OPTIONS = {
    "precision": Option(SWITCH, "Leave out what is doubtful."),
    "recall": Option(SWITCH, "Keep what is doubtful."),
    "comments": Option(SWITCH, "Keep readers' comments."),
    "images": Option(SWITCH, "Keep images in the Markdown."),
    "keep-header": Option(SWITCH, "Keep the page's own header."),
    "exclude": Option(TEXT, "Leave out what this CSS selector matches."),
}
