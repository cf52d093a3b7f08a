"""Quick signs of what an element is, for walks over a whole page: its names, and money in its text."""

import re

CURRENCY_SYMBOL = r"[$¢-¥₠-₿円元원]"
MONEY = re.compile(
    rf"{CURRENCY_SYMBOL}\s?\d|\d\s?(?:{CURRENCY_SYMBOL}|(?:kr|zł|Kč|Ft|lei|лв|руб|грн|TL|USD|EUR|GBP|CHF)\b)"
    r"|\b(?:USD|EUR|GBP|CHF|CAD|AUD|SEK|NOK|DKK|PLN|INR|AED|Rs|Rp|RM|kr)\.?\s?\d"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
# A post or product gets a class for each of its subjects, and utility classes name styles.
_SAYS_NOTHING = re.compile(r"(?<!\S)(?:(?:category|tag|product_cat|product_tag|has|no|with)-\S+|\S*[:\[]\S*)")


def split_name(name: str) -> list[str]:
    """`unitPrice` and `unit-price` are both `unit` and `price`."""
    return [word.lower() for word in _WORD.findall(name)]


def words_in_names(names: str) -> list[str]:
    """The words of an element's classes and id that say what it is."""
    return split_name(_SAYS_NOTHING.sub(" ", names[:600]))
