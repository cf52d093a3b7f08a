"""Tags, as the HTML Standard sorts and reads them."""


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


VOID = names(
    "area base basefont bgsound br col embed frame hr image img input keygen link meta param source track wbr"
)
FORMATTING = names("b big code em font i nobr s small strike strong tt u")
HEADINGS = names("h1 h2 h3 h4 h5 h6")
TABLE_PARTS = names("caption colgroup tbody td tfoot th thead tr")
BLOCKS = TABLE_PARTS | names(
    """address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav ol p pre search section
    summary table ul"""
)
RAW_TEXT = names("iframe noembed noframes script style textarea title xmp")
# Their content is source text that a reader of the page does not see.
UNSEEN = names("iframe noembed noframes script style template title")

# A verbose pattern for what follows a tag's name, up to its `>`.
REST_OF_TAG = r"""[^>=]*+ (?: =\s*+ (?: "[^"]*+"? | '[^']*+'? )? [^>=]*+ )*+"""
